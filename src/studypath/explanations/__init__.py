"""Why a resource is in a list, or is not."""
