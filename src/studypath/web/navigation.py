"""The main menu. A role's first entry is its home."""

from typing import NamedTuple

from studypath.platform.identity import Identity, Role


class Entry(NamedTuple):
    label: str
    path: str
    roles: tuple[Role, ...]


ENTRIES = [
    # Learners
    Entry("Home", "/home", ("learner",)),
    Entry("Knowledge map", "/map", ("learner",)),
    Entry("Goal and plan", "/plan", ("learner",)),
    Entry("Advisor", "/advisor", ("learner",)),
    Entry("Search", "/search", ("learner",)),
    Entry("Your data", "/my-data", ("learner",)),
    # Administrators
    # Teachers
    # Everyone
    Entry("Account", "/account", ("learner", "teacher", "admin")),
]


def menu(who: Identity | None) -> list[Entry]:
    return [entry for entry in ENTRIES if who and who.role in entry.roles]
