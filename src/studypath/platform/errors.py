"""The ways in which the platform refuses a request."""

from studypath.errors import StudypathError


class NotSignedIn(StudypathError):
    """There is no valid session or key."""


class Forbidden(StudypathError):
    """The caller is known, and may not do this."""


class NotFound(StudypathError):
    """It does not exist, or the caller may not be told that it does."""


class Conflict(StudypathError):
    """It clashes with what is stored."""


class TooMany(StudypathError):
    def __init__(self, message: str, wait: float) -> None:
        super().__init__(message)
        self.wait = wait
        """Seconds until another try can succeed."""


def no_such_resource(id: str) -> NotFound:
    """A hidden resource is refused in the same words as an unknown one."""
    return NotFound(f"There is no resource with the id {id!r}.")
