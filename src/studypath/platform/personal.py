"""Everything that a workspace holds about one learner. The schema says which tables to read."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from studypath.engine.standing import Standing
from studypath.serving.learners import concept_levels, knowledge
from studypath.store import Store
from studypath.store.aliases import LEARNER_NUMBER
from studypath.store.database import Connection
from studypath.store.events import MICROSECONDS
from studypath.store.forgetting import personal_tables


class Sort(NamedTuple):
    name: str
    title: str
    about: str


SORTS = {
    "accounts": Sort("account", "Account", "The name that you sign in with, and your role."),
    "learner_aliases": Sort("aliases", "Other ids", "What other systems call you."),
    "lti_identities": Sort("platforms", "Platforms", "Where you open studypath from."),
    "members": Sort("memberships", "Class lists", "The courses on whose list you are."),
    "enrolments": Sort("enrolments", "Enrolments", "As your institution's records give them."),
    "barred": Sort("suspension", "Suspension", "Your institution's records say that you are in no course for now."),
    "events": Sort("events", "Activity", "What you opened, watched, answered or searched for."),
    "signals": Sort("signals", "Player records", "When you played, paused or skipped, as your platform reported it."),
    "viewings": Sort("viewings", "Places", "The parts of recordings and slides that you have seen."),
    "statements": Sort("statements", "What you told us", "Your goals, what you said that you know, and your choices."),
    "conversations": Sort(
        "conversations", "Talks with the advisor", "The answers and wishes that it understood, not what you typed."
    ),
    "impressions": Sort(
        "suggestions", "Suggestions", "What you were shown while ways of suggesting were compared, and by which."
    ),
    "requests": Sort("requests", "Requests", "A request to be erased, or a hold that keeps your data as it is."),
    "audit": Sort("audit", "Log entries", "Your sign-ins, and what administrators did about you."),
    "tickets": Sort("sessions", "Sessions", "When your sign-ins and one-time links end."),
    "lti_sessions": Sort("launches", "Visits from a platform", "When they end."),
    "api_keys": Sort("keys", "API keys", "Programs that act as you."),
    "grants": Sort("grants", "Courses you teach", "Those that an administrator gave you."),
    "seen_teaching": Sort("teaching", "Signs of teaching", "Courses in whose logs you act as staff."),
    "jobs": Sort("jobs", "Jobs", "Uploads and builds that you started."),
}
"""Words for the learner about each table that refers to people. A table that lacks them is exported all the same."""

IMPERSONAL = (
    "actions", "arms", "concepts", "edits", "erasures", "experiments", "exported", "graph_builds", "graph_names",
    "head", "inbox", "inferred_concepts", "inferred_facts", "links", "locations", "lti_contexts", "lti_keys",
    "lti_platforms", "lti_tickets", "mirror", "models", "modules", "origins", "resource_aliases", "resources",
    "retention", "schedules", "segments", "suppression_keys", "suppressions", "traits", "voided",
)  # fmt: skip
"""All other tables but `learners`. Listing them makes whoever adds one decide which it is.

Events only pass through `inbox`, which an export or erasure empties first.
"""

_INTERNAL = ("seq", "learner", "account", "revision", "fingerprint", "folded_name")
_SECRET = ("digest", "password_hash", "lti_identities.subject", "lti_sessions.details", "jobs.result")
_JSON = ("viewings.spans", "conversations.state", "audit.details", "jobs.arguments")
_NAMED = {
    "resource": {"resource": "SELECT id FROM resources AS named WHERE named.seq = own.resource"},
    "events.action": {"action": "SELECT id FROM actions AS named WHERE named.seq = own.action"},
    "lti_identities.site": {
        "platform": "SELECT settings FROM lti_platforms WHERE site = own.site ORDER BY seq LIMIT 1"
    },
    "arm": {
        "experiment": "SELECT named.name FROM arms JOIN experiments AS named ON named.seq = experiment "
        "WHERE arms.seq = own.arm",
        "arm": "SELECT name FROM arms WHERE arms.seq = own.arm",
    },
}
"""Row numbers mean nothing outside the database."""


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

    def to_dict(self) -> dict[str, Any]:
        return {"learner": self.learner, "holdings": {name: vars(one).copy() for name, one in self.holdings.items()}}


def personal_data(store: Store, standing: Standing, evidence: bool = True) -> PersonalData:
    """The `evidence` for each estimate of mastery is most of the work, and a summary needs none."""
    learner, tables, holdings = store.own_id("learners", standing.learner or ""), personal_tables(), {}
    with store.database.transaction() as connection:
        number = connection.value(f"SELECT {LEARNER_NUMBER}", (learner,)) or 0
        account = connection.value("SELECT max(seq) FROM accounts WHERE learner = ?", (number,)) or 0
        theirs = {"learner": f"own.learner = {number:d}", "account": f"own.account = {account:d}"}
        for table in SORTS | tables:
            name, title, about = SORTS.get(table) or Sort(table, table.replace("_", " ").capitalize(), "")
            conditions = [theirs[column] for column in tables[table]]
            if table == "audit":
                conditions += [f"""replace(details, '"account": {account:d}{end}', '') <> details""" for end in ",}"]
            holdings[name] = Holding(title, about, _rows(connection, table, " OR ".join(conditions)))
    estimates = knowledge(standing).to_dict()["concepts"] if evidence else concept_levels(standing)
    about = "These are worked out afresh from the rest, and are no grade."
    holdings["mastery"] = Holding("Estimates of what you know", about, estimates)
    return PersonalData(learner, holdings)


def _rows(connection: Connection, table: str, condition: str) -> list[dict[str, Any]]:
    from studypath.store.schema import metadata

    columns = metadata.tables[table].columns
    fields: dict[str, str] = {}
    for name in columns.keys():  # noqa: SIM118
        if not {name, f"{table}.{name}"} & {*_INTERNAL, *_SECRET}:
            fields |= _NAMED.get(f"{table}.{name}") or _NAMED.get(name) or {name: f'own."{name}"'}
    flags = [column.name for column in columns if column.type.python_type is bool]
    order = ", ".join(f"own.{name}" for name in ("microseconds", "seq", "place") if name in columns) or "1"
    selected = ", ".join(["1", *(f"({sql})" for sql in fields.values())])
    found = connection.rows(f"SELECT {selected} FROM {table} AS own WHERE {condition} ORDER BY {order}")
    return [_readable(table, dict(zip(fields, row[1:], strict=True)), flags) for row in found]


def _readable(table: str, row: dict[str, Any], flags: list[str]) -> dict[str, Any]:
    if "microseconds" in row:
        microseconds = row.pop("microseconds")
        row["time"] = microseconds and microseconds / MICROSECONDS
    if table == "lti_identities":
        row["platform"] = row["platform"] and json.loads(row["platform"])["name"]
    parsed = {name: json.loads(text) for name, text in row.items() if f"{table}.{name}" in _JSON}
    return row | parsed | {name: bool(row[name]) for name in flags if row[name] is not None}
