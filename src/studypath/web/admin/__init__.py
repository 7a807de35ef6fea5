"""The administrator's pages, each beside the API routes that do the same."""
