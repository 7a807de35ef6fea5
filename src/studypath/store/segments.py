"""The content of each resource's file."""

from collections.abc import Sequence

from studypath.data.segments import Segment
from studypath.store.database import Connection, quoted
from studypath.store.transaction import Transaction

_READ = f"""
    SELECT {quoted(Segment._fields)} FROM segments
    WHERE resource = (SELECT seq FROM resources WHERE id = ?) ORDER BY seq
"""
_CHANGED = f"""
    SELECT (SELECT id FROM resources WHERE resources.seq = segments.resource), {quoted(Segment._fields)} FROM segments
    WHERE resource IN (SELECT seq FROM resources WHERE revision > ?) ORDER BY seq
"""


def read(connection: Connection, resource: str) -> list[Segment]:
    return list(map(Segment._make, connection.rows(_READ, (resource,))))


def changed(connection: Connection, since: int) -> dict[str, list[Segment]]:
    held: dict[str, list[Segment]] = {}
    for row in connection.rows(_CHANGED, (since,)):
        held.setdefault(row[0], []).append(Segment._make(row[1:]))
    return held


def replace(transaction: Transaction, resource: str, segments: Sequence[Segment]) -> bool:
    connection = transaction.connection
    if read(connection, resource) == list(segments):
        return False
    number = transaction.numbers("resources", [resource])[resource]
    connection.rows("DELETE FROM segments WHERE resource = ?", (number,))
    rows = [(seq, number, *segment) for seq, segment in enumerate(segments, connection.next_number("segments"))]
    connection.insert("segments", ("seq", "resource", *Segment._fields), rows)
    transaction.touch(number)
    return True
