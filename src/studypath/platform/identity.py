"""Who is asking."""

from typing import Literal, NamedTuple, get_args

from studypath.errors import StudypathError

Role = Literal["learner", "teacher", "admin", "service"]
"""A service is a platform's back end: it acts for any learner, has keys, and cannot sign in."""


class Identity(NamedTuple):
    role: Role
    name: str
    """The account's name, or that of a key which has no account."""
    account: int | None = None
    key: int | None = None
    learner: str | None = None
    """The id under which the tables know this person. Staff may have one too."""
    courses: frozenset[str] = frozenset()
    """A teacher's courses. Administrators have all, and list none."""

    @property
    def acts_for_all(self) -> bool:
        return self.role in ("service", "admin")

    @property
    def is_guest(self) -> bool:
        """Someone whom a platform sent without saying who they are."""
        return self.role == "learner" and self.learner is None


def as_role(text: str) -> Role:
    for role in get_args(Role):
        if role == text:
            return role
    raise StudypathError(f"The role must be one of {', '.join(get_args(Role))}, not {text!r}.")
