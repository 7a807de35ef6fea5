"""The error that callers are meant to catch."""


class StudypathError(Exception):
    """A problem that the user can fix. The message names the cause and stands alone, with no traceback."""


class NoResources(StudypathError):
    """The catalogue is empty."""


class Unavailable(StudypathError):
    """The database or the model cannot be used, through no fault of the caller's. The message names files."""


def missing_extra(extra: str, purpose: str) -> StudypathError:
    return StudypathError(f"{purpose} needs the {extra} extra. Run: pip install 'studypath[{extra}]'")
