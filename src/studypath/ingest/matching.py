"""How many of an ingest's events are about resources that the catalogue lists."""

from collections import Counter
from collections.abc import Mapping

from studypath.ingest.report import MAX_UNMATCHED, Matching
from studypath.ingest.unlisted import count_and_examples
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


def other_runs_note(writer: Writer, matching: Matching | None) -> list[str]:
    """Runs of an Open edX course share their blocks' names, but each hides and dates them in its own way."""
    names = {id: id.rpartition("+block@")[2] for id in (matching.unmatched if matching else ()) if "+block@" in id}
    known = writer.own_ids(list(names.values()))
    elsewhere = [id for id, name in names.items() if name in known]
    if not elsewhere:
        return []
    return [
        f"Unmatched blocks that another course or run has: {count_and_examples(elsewhere)}. Ingest the export of "
        "their own run, or join them with a table of aliases."
    ]
