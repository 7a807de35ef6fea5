"""Long work, done in a process of its own so that it holds up no request."""

from studypath.platform.jobs.queue import Jobs
from studypath.platform.jobs.records import Job

__all__ = ["Job", "Jobs"]
