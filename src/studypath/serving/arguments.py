"""What Python callers pass, checked and spelt as `ingest` would have stored it."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from numbers import Integral, Real
from typing import Any

from studypath.data.records import Event
from studypath.data.vocabulary import canonical_action, canonical_kind
from studypath.engine.query import Query
from studypath.errors import StudypathError
from studypath.readers.base import MAX_ID_BYTES

Id = str | int
Names = Id | Iterable[Id] | None

_YEAR_5000 = 9.5e10
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
"""PostgreSQL holds no NUL, and no database holds the surrogates that stand for bytes that were not text."""


def as_id(value: Id) -> str:
    if not isinstance(value, (str, Integral)) or not (text := str(value).strip()):
        raise StudypathError(f"An id must be text or a whole number, and not empty; {value!r} is not.")
    if _UNSTORABLE.search(text):
        raise StudypathError(f"The id {value!r} holds characters that are not text.")
    return unicodedata.normalize("NFC", text)


def as_ids(values: Names) -> tuple[str, ...]:
    if values is None:
        return ()
    return tuple(map(as_id, values if isinstance(values, Iterable) and not isinstance(values, str) else [values]))


def as_seconds(time: Any) -> Any:
    """A datetime with no zone is taken as UTC. Anything else is left for the store to check."""
    if isinstance(time, datetime):
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    return time


def as_query(k: int, kind: Names, tag: Names, only: Names, exclude: Names, diversity: float) -> Query:
    kinds = tuple(map(canonical_kind, as_ids(kind)))
    return Query(k, kinds, as_ids(tag), None if only is None else as_ids(only), as_ids(exclude), diversity)


def as_event(
    learner: Id, resource: Id | None, action: str | None, progress: float | None, score: float | None,
    time: datetime | float, query: str | None, id: Id | None,
) -> Event:  # fmt: skip
    if isinstance(query, str):
        query = query.strip() or None
    if not isinstance(action, str | None):
        raise StudypathError(f"action must be a word such as view or complete, not {action!r}.")
    if resource is None and not query:
        raise StudypathError("An event needs a resource, or a query for a search.")
    if progress is not None and not (hasattr(progress, "__float__") and 0 <= progress <= 1):
        raise StudypathError(f"progress must be from 0 to 1, not {progress!r}.")
    if isinstance(time, (float, Real)) and float(time) > _YEAR_5000:
        raise StudypathError(f"time must be a datetime or seconds since 1970; {time!r} looks like milliseconds.")
    event = Event(
        as_id(learner),
        None if resource is None else as_id(resource),
        as_seconds(time),
        canonical_action(action or "") or ("search" if query else "view"),
        progress,
        score,
        query,
        None if id is None else as_id(id),
    )
    if any(len(id) > MAX_ID_BYTES for id in (event.learner, event.resource, event.id) if id):
        raise StudypathError(f"An id is over {MAX_ID_BYTES} characters long.")
    return event


def as_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Edits to a resource."""
    spelt = {name: as_seconds(value) for name, value in fields.items()}
    for name in ("duration", "start", "end"):
        if isinstance(value := fields.get(name), Real) and not 0 <= float(value) < math.inf:
            raise StudypathError(f"A resource's {name} must be a number of seconds from 0 up, not {value!r}.")
    if "tags" in fields:
        spelt["tags"] = list(dict.fromkeys(as_ids(fields["tags"])))
    if "kind" in fields:
        spelt["kind"] = canonical_kind(as_id(fields["kind"]))
    return spelt
