"""The REST API and the pages: thin callers of `Workspace`."""
