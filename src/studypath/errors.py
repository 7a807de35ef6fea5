"""The error that callers are meant to catch."""


class StudypathError(Exception):
    """A problem that the user can fix. The message names the cause and stands alone, with no traceback."""
