"""The routes that give pages."""
