"""The kinds of job."""

from typing import NamedTuple


class Kind(NamedTuple):
    title: str
    work: str
    """`module:function`, called as `function(store, progress, **arguments)`. It returns something that JSON can hold.

    It may be killed at any moment, and must then leave the workspace usable.
    """
    lane: str
    """Jobs in one lane run one at a time, oldest first, however many servers share the workspace."""


KINDS = {
    "build": Kind("Build", "studypath.platform.jobs.rebuild:rebuild", "build"),
    "update": Kind("Update", "studypath.platform.jobs.rebuild:update", "build"),
    "retention": Kind("Deletion of expired data", "studypath.platform.retention:apply_retention", "build"),
    "upload": Kind("Upload", "studypath.platform.uploads.job:read_upload", "ingest"),
}
