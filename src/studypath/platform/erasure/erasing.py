"""One erasure. Each step can be repeated, and the ids are forgotten only after the files no longer hold them."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from studypath.errors import StudypathError
from studypath.platform.accounts import empty_account
from studypath.platform.errors import Conflict, NotFound
from studypath.progress import Progress
from studypath.store import Store
from studypath.store.database import Connection
from studypath.store.forgetting import among, forget, ids_of
from studypath.store.suppressions import EVENT, LAUNCH, LEARNER, Suppressions
from studypath.store.transaction import aliased

if TYPE_CHECKING:
    from studypath.platform.erasure.mentions import Mentions

HOLD = "hold"

_HELD = f"SELECT learner FROM requests WHERE kind = '{HOLD}' AND learner IN ({{}})"
_ACCOUNTS = "SELECT seq, learner FROM accounts WHERE learner IN ({})"
_LAUNCHES = "SELECT subject, account, learner FROM lti_identities WHERE {} IN ({{}})"
_ADMINISTRATORS = "SELECT seq FROM accounts WHERE role = 'admin' AND active"
_INFLUENCE = (
    "Models hold no ids. What they learned from this activity leaves with the next build, though versions that are "
    "kept for rollback have it until they are replaced."
)
_POSTGRES = (
    "PostgreSQL's tables were rewritten. Its write-ahead log, replicas, backups and server log are out of reach, and "
    "keep the ids until they expire."
)


@dataclass(frozen=True)
class Erasure:
    """It names nobody, so it can be filed as a receipt."""

    numbers: list[int]
    """One for each learner, as in the list of erasures."""
    erased: int
    already: int
    """Learners who had been erased before."""
    unknown: int
    """Ids that were never here, and now never will be."""
    rows: dict[str, int]
    files: list[str]
    """Those in the workspace that were rewritten or deleted."""
    remains: list[str]
    """Columns and files that still mention an id, and that a person must look at: a lecture, a backup, a longer id."""
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class People:
    learners: set[int]
    accounts: dict[int, int]
    """Each one's learner."""
    ids: dict[str, int]
    already: dict[str, int] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)


def erase(store: Store, given: Sequence[str], unknown_too: bool, progress: Progress) -> Erasure:
    """All of the learners are erased, or on a refusal none."""
    from studypath.platform.erasure import files, texts
    from studypath.platform.erasure.ledger import save_ledger
    from studypath.platform.erasure.mentions import SHORTEST_ID, Mentions

    store.drain()
    with store.database.transaction(write=True) as connection:
        people = _identified(connection, given, unknown_too)
        ids = {*people.ids, *given}
        mentions = Mentions(ids)
        progress("Cleaning files", 0)
        try:
            changed = files.clean(store, ids, mentions)
        except OSError as error:
            raise StudypathError(f"{error.filename} cannot be cleaned: {error.strerror}. Nobody was erased.") from None
        progress("Deleting rows", 0.2)
        numbers, rows = _remove(connection, people, mentions)
        save_ledger(connection, store.folder)
    progress("Rewriting the database", 0.4)
    try:
        store.scrub()
    except StudypathError as error:
        raise StudypathError(f"The rows are deleted, but their bytes are still on disk. Erase again. {error}") from None
    progress("Searching for what is left", 0.8)
    with store.database.transaction() as connection:
        remains = texts.remaining(connection, mentions)
    remains += files.remaining(store, mentions)
    notes = [_INFLUENCE, *[_POSTGRES] * bool(store.url)]
    if any(len(id) < SHORTEST_ID for id in ids):
        notes.append(f"Ids of fewer than {SHORTEST_ID} characters were not looked for inside other texts.")
    counts = len(people.learners), len(set(people.already.values())), len(people.unknown)
    return Erasure(numbers, *counts, rows, changed, remains, notes)


def numbers_of(connection: Connection, ids: Sequence[str]) -> dict[str, int]:
    """Of the stored learners among these ids and aliases."""
    own = connection.find("learners", ("id", "seq"), ("id",), [(id,) for id in set(ids)])
    return dict(own) | aliased(connection, "learners", ids)


def people_of(connection: Connection, learners: set[int]) -> People:
    accounts: dict[int, int] = dict(among(connection, _ACCOUNTS, learners))
    accounts |= {account: learner for _, account, learner in among(connection, _LAUNCHES.format("learner"), learners)}
    return People(learners, accounts, ids_of(connection, learners))


def delete_people(
    connection: Connection, people: People, erasures: Mapping[int, int], mentions: "Mentions", first: int
) -> dict[str, int]:
    """Keeps out each learner's ids under their erasure, and counts the deleted rows. `first` takes what is shared."""
    from studypath.platform.erasure.texts import redact

    suppressions = Suppressions(connection)
    suppressions.add(LEARNER, {id: erasures[learner] for id, learner in people.ids.items()})
    launches = among(connection, _LAUNCHES.format("account"), people.accounts)
    suppressions.add(LAUNCH, {subject: erasures[people.accounts[account]] for subject, account, _ in launches})
    rows = forget(connection, people.learners, people.accounts)
    for account in people.accounts:
        empty_account(connection, account)
    suppressions.add(EVENT, dict.fromkeys(redact(connection, mentions), first))
    # A repeat may have redacted more.
    connection.rows("UPDATE erasures SET scrubbed = FALSE WHERE seq = ?", (first,))
    return rows


def _identified(connection: Connection, given: Sequence[str], unknown_too: bool) -> People:
    stored = numbers_of(connection, given)
    already = Suppressions(connection).barred(LEARNER, set(given) - stored.keys())
    unknown = [id for id in dict.fromkeys(given) if id not in stored and id not in already]
    if unknown and not unknown_too:
        raise NotFound(
            f"Nothing is held on {_listed(unknown)}, so nobody was erased. Check the spelling, or ask for unknown ids "
            "to be kept out too (--unknown-too)."
        )
    learners = set(stored.values())
    if held := {learner for (learner,) in among(connection, _HELD, learners)}:
        named = _listed([id for id, learner in stored.items() if learner in held])
        raise Conflict(f"There is a hold on {named}, so nobody was erased. Release it once the request is answered.")
    people = people_of(connection, learners)
    administrators = {number for (number,) in connection.rows(_ADMINISTRATORS)}
    if administrators and administrators <= people.accounts.keys():
        raise Conflict("That would erase the only administrator. Make another one first.")
    return replace(people, already=already, unknown=unknown)


def _remove(connection: Connection, people: People, mentions: "Mentions") -> tuple[list[int], dict[str, int]]:
    first, suppressions, now = connection.next_number("erasures"), Suppressions(connection), time.time()
    erasure = {learner: number for number, learner in enumerate(sorted(people.learners), first)}
    strangers = {id: number for number, id in enumerate(people.unknown, first + len(erasure))}
    new = [*erasure.values(), *strangers.values()]
    connection.insert("erasures", ("seq", "time", "scrubbed", "readmitted"), [(one, now, False, False) for one in new])
    # A learner who was readmitted and is erased again may not have met all of their former ids since.
    for id, former in suppressions.find(LEARNER, [*people.ids, *strangers]).items():
        moved = strangers.get(id) or erasure[people.ids[id]], former.erasure
        connection.rows("UPDATE suppressions SET erasure = ? WHERE erasure = ?", moved)
    suppressions.add(LEARNER, strangers)
    numbers = sorted({*new, *people.already.values()})
    return numbers, delete_people(connection, people, erasure, mentions, numbers[0])


def _listed(ids: Collection[str]) -> str:
    return ", ".join(map(repr, list(ids)[:5])) + (f" and {len(ids) - 5:,} more" if len(ids) > 5 else "")
