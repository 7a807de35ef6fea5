"""Everything that a workspace holds about one learner."""

import json
from dataclasses import dataclass
from typing import Any

from studypath.engine.standing import Standing
from studypath.platform.accounts import Accounts
from studypath.platform.learning.viewing import viewings
from studypath.serving.learners import knowledge
from studypath.store import Store
from studypath.store.events import MICROSECONDS

_PLATFORMS = """
    SELECT settings FROM lti_identities JOIN lti_platforms ON lti_platforms.site = lti_identities.site
    WHERE learner = (SELECT seq FROM learners WHERE id = ?) ORDER BY lti_platforms.seq
"""
_CONVERSATIONS = """
    SELECT id, updated, state FROM conversations WHERE learner = (SELECT seq FROM learners WHERE id = ?) ORDER BY seq
"""
_SUGGESTIONS = """
    SELECT resources.id, microseconds, arms.name FROM impressions
    JOIN arms ON arms.seq = arm JOIN resources ON resources.seq = resource
    WHERE learner = (SELECT seq FROM learners WHERE id = ?) ORDER BY microseconds, impressions.place
"""


@dataclass(frozen=True)
class Holding:
    """One sort of data, with words that tell the learner what it is."""

    title: str
    about: str
    rows: list[dict[str, Any]]
    """Times are seconds since 1970."""


@dataclass(frozen=True)
class PersonalData:
    learner: str
    holdings: dict[str, Holding]


def personal_data(store: Store, accounts: Accounts, standing: Standing) -> PersonalData:
    """Whatever comes to be stored about learners gets a holding here. The page and the download then have it."""
    learner = standing.learner or ""
    account = accounts.of_learner(learner)
    with store.database.connection() as connection:
        talks = connection.rows(_CONVERSATIONS, (learner,))
        shown = connection.rows(_SUGGESTIONS, (learner,))
        platforms = connection.rows(_PLATFORMS, (learner,))
    holdings = {
        "account": Holding(
            "Account", "The name that you sign in with, and your role.", [account.to_dict()] if account else []
        ),
        "platforms": Holding(
            "Platforms",
            "Where you open studypath from.",
            [{"platform": json.loads(settings)["name"]} for (settings,) in platforms],
        ),
        "memberships": Holding("Class lists", "The courses on whose list you are.", _own(standing.memberships)),
        "events": Holding("Activity", "What you opened, watched, answered or searched for.", _own(standing.events)),
        "viewings": Holding(
            "Places",
            "The parts of recordings and slides that you have seen, and where you left off.",
            [vars(viewing) for viewing in viewings(store, learner)],
        ),
        "statements": Holding(
            "What you told us", "Your goals, what you said that you know, and your likes.", _own(standing.statements)
        ),
        "conversations": Holding(
            "Talks with the advisor",
            "The answers and wishes that it understood. What you typed is not kept.",
            [{"id": id, "time": time, "log": json.loads(state)} for id, time, state in talks],
        ),
        "suggestions": Holding(
            "Suggestions",
            "What you were shown while two ways of suggesting were being compared, and by which.",
            [{"resource": id, "time": time / MICROSECONDS, "arm": arm} for id, time, arm in shown],
        ),
        "mastery": Holding(
            "Estimates of what you know",
            "These are worked out afresh from the rest, and are no grade.",
            knowledge(standing).to_dict()["concepts"],
        ),
    }
    return PersonalData(learner, holdings)


def _own(records: Any) -> list[dict[str, Any]]:
    return [{name: value for name, value in record._asdict().items() if name != "learner"} for record in records]
