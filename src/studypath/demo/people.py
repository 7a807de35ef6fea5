"""The accounts through which a visitor tries each role. None has a password."""

from contextlib import suppress

from studypath.errors import StudypathError
from studypath.workspace import Workspace

TABLES = "demo-tables"
"""The folder of the demo's tables, by which its workspace is known."""

TAUGHT = ("python-basics", "statistics-basics", "intro-machine-learning", "neural-networks")
_PEOPLE = {
    "demo-learner": ("Learner, well along", "learner", "simulated-001"),
    "demo-beginner": ("Learner, just started", "learner", "simulated-002"),
    "demo-teacher": ("Teacher", "teacher", None),
    "demo-admin": ("Administrator", "admin", None),
}


def add_people(school: Workspace) -> dict[str, str]:
    """A label for each account's name. The first is the one to start as."""
    accounts, labels = school.accounts, {}
    for name, (label, role, learner) in _PEOPLE.items():
        account = accounts.named(name) or (learner and accounts.of_learner(learner))
        if not account:
            # A visitor may have erased this learner.
            with suppress(StudypathError):
                account = accounts.create(name, role, learner, TAUGHT if role == "teacher" else None)
        if account and account.active:
            labels[account.name] = label
    return labels
