"""The teacher's pages, with their API routes. Administrators use them for any course."""
