"""How many of an ingest's events are about resources that the catalogue lists."""

from collections import Counter
from collections.abc import Mapping

from studypath.ingest.report import MAX_UNMATCHED, Matching
from studypath.store import Writer


def match(writer: Writer, events: Mapping[str, int]) -> Matching | None:
    """`events` counts them by the id that they gave. Call it once everything is stored, so that order is no matter."""
    if not events:
        return None
    own, unlisted = writer.own_ids(list(events)), set(writer.unlisted())
    unmatched = Counter({id: count for id, count in events.items() if own.get(id, id) in unlisted})
    total = sum(events.values())
    listed = sorted(unmatched.items(), key=lambda entry: (-entry[1], entry[0]))[:MAX_UNMATCHED]
    return Matching(total, total - unmatched.total(), len(unmatched), dict(listed))
