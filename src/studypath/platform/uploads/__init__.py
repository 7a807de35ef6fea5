"""Files that come through the web app: kept in the workspace, read by a job, and fenced into a course."""
