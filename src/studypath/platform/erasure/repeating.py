"""Erases again, in a restored workspace, the learners who were erased after its backup was made."""

from studypath.platform.erasure import files
from studypath.platform.erasure.erasing import delete_people, people_of
from studypath.platform.erasure.ledger import Ledger
from studypath.platform.erasure.mentions import Mentions
from studypath.store import Store
from studypath.store.database import Connection
from studypath.store.suppressions import LEARNER, Suppressions, keyed_digest

_IDS = "SELECT id, seq FROM learners UNION ALL SELECT id, learner FROM learner_aliases"
_IDS_PER_READ = 50_000


def repeat_erasures(store: Store, ledger: Ledger) -> int:
    """Counts the learners. No hold counts, since it must have been released before the erasure."""
    with store.database.transaction(write=True) as connection:
        erasures = _stored_learners(connection, ledger.key or "", _add_later(connection, ledger))
        if erasures:
            people = people_of(connection, set(erasures))
            mentions = Mentions(people.ids)
            files.clean(store, people.ids.keys(), mentions)
            delete_people(connection, people, erasures, mentions, min(erasures.values()))
    store.scrub()
    return len(erasures)


def _add_later(connection: Connection, ledger: Ledger) -> dict[str, int]:
    """Lists the erasures that the database lacks, and gives the new number for each of their hashes."""
    known = {time for (time,) in connection.rows("SELECT time FROM erasures")}
    later = dict(
        enumerate((one for one in ledger.erasures if one.time not in known), connection.next_number("erasures"))
    )
    rows = [(number, entry.time, True, entry.readmitted) for number, entry in later.items()]
    connection.insert("erasures", ("seq", "time", "scrubbed", "readmitted"), rows)
    hashes = [(digest, kind, number) for number, entry in later.items() for digest, kind in entry.kinds.items()]
    if ledger.key:
        Suppressions(connection).adopt(ledger.key, hashes)
    return {digest: number for digest, kind, number in hashes if kind == LEARNER}


def _stored_learners(connection: Connection, key: str, erasures: dict[str, int]) -> dict[int, int]:
    """The erasure of each stored learner who has one of the hashed ids."""
    batches = connection.batches(_IDS, _IDS_PER_READ) if erasures else ()
    hashed = ((keyed_digest(key, LEARNER, id), learner) for rows in batches for id, learner in rows)
    return {learner: erasures[digest] for digest, learner in hashed if digest in erasures}
