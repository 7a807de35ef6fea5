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
    Entry("Modules", "/modules", ("learner",)),
    Entry("Advisor", "/advisor", ("learner",)),
    Entry("Search", "/search", ("learner",)),
    Entry("Your data", "/my-data", ("learner",)),
    # Administrators
    Entry("Overview", "/admin", ("admin",)),
    Entry("Upload", "/admin/upload", ("admin",)),
    Entry("Users", "/admin/users", ("admin",)),
    Entry("API keys", "/admin/keys", ("admin",)),
    Entry("Resources", "/admin/resources", ("admin",)),
    Entry("Models", "/admin/models", ("admin",)),
    Entry("Experiments", "/admin/experiments", ("admin",)),
    Entry("Jobs", "/admin/jobs", ("admin",)),
    Entry("Platforms", "/admin/lti", ("admin",)),
    Entry("Privacy", "/admin/privacy", ("admin",)),
    Entry("Audit log", "/admin/audit", ("admin",)),
    # Teachers
    Entry("Courses", "/teach", ("teacher", "admin")),
    # Everyone
    Entry("Account", "/account", ("learner", "teacher", "admin")),
]


def menu(who: Identity | None) -> list[Entry]:
    entries = [entry for entry in ENTRIES if who and who.role in entry.roles]
    return [entry for entry in entries if not (who and who.is_guest and entry.path in ("/my-data", "/account"))]
