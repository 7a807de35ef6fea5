"""What every activity reader makes of a line: an act, a reason to ignore it, or a cause to reject it."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from hashlib import sha1
from io import BytesIO
from operator import attrgetter

import msgspec
import polars as pl

from studypath.readers.base import LINE, PROBLEM, Batch
from studypath.readers.cleaning import is_ascii
from studypath.readers.platforms import ids
from studypath.readers.platforms.base import with_sound_ids
from studypath.readers.times import Times

ACTS = "acts"
"""The table of a batch of acts."""

TEACH = "teach"
"""The action of one who does what only staff do."""
VOID = "void"
"""The action that withdraws the act which has its `id`."""

REASON = "reason"
ANONYMOUS, NO_STUDY, STAFF = "no signed-in learner", "says nothing of study", "staff activity"

_EMAIL = re.compile(r"(?:mailto(?::|%3A))?([\w.+'-]{1,64})(?:@|%40)([\w-]+(?:\.[\w-]+)+)", re.IGNORECASE)


class Act(msgspec.Struct, gc=False):
    """An `Event`, unless `action` is `TEACH`, `VOID` or the lower-case name of a signal's `Kind`."""

    learner: str | None = None
    resource: str | None = None
    time: str | None = None
    action: str | None = None
    id: str | None = None
    course: str | None = None
    title: str | None = None
    query: str | None = None
    segments: str | None = None
    progress: float | None = None
    score: float | None = None
    position: float | None = None
    target: float | None = None
    length: float | None = None
    reason: str | None = None
    """Why the line is ignored."""
    problem: str | None = None
    """Why it is rejected. It never quotes the line, which may hold a name or an address."""


_NUMBERS = ("progress", "score", "position", "target", "length")
_SCHEMA = {name: pl.Float64 if name in _NUMBERS else pl.String for name in Act.__struct_fields__}


def frame_of(acts: Sequence[Act], lines: Sequence[int]) -> pl.DataFrame:
    columns = [pl.Series(name, list(map(attrgetter(name), acts)), kind) for name, kind in _SCHEMA.items()]
    return pl.DataFrame([*columns, pl.Series(LINE, lines, pl.Int64)])


def acts_batch(rows: pl.DataFrame, times: Times, done: float) -> Batch:
    """From rows with `LINE` and any fields of `Act`. The batch has them all but `reason`, and times in seconds."""
    ignored = pl.col(REASON).is_not_null() & pl.col(PROBLEM).is_null()
    reasons = dict(rows.filter(ignored)[REASON].value_counts(sort=True).iter_rows())
    rows = rows.filter(~ignored).with_columns(pl.lit(None).alias(name) for name in _SCHEMA if name not in rows)
    rows = rows.select(pl.col(LINE).cast(pl.Int64), *(pl.col(name).cast(kind) for name, kind in _SCHEMA.items()))
    texts = rows.select("learner", "resource", "course", "title", "query")
    rows = rows.with_columns(
        pl.when(pl.col(PROBLEM).is_null()).then("time").alias("time"),
        *(text.str.normalize("NFC") for text in texts if not is_ascii(text)),
    )
    distinct = rows.select(LINE, "time").unique("time", keep="first", maintain_order=True)
    seconds = times.parse(distinct, "time")
    if distinct.height < rows.height:
        seconds = rows["time"].replace_strict(distinct["time"], seconds, return_dtype=pl.Float64)
    unreadable = pl.when(pl.col("time").is_not_null() & seconds.is_null()).then(pl.lit("the time cannot be read"))
    rows = rows.with_columns(
        pl.coalesce(PROBLEM, unreadable),
        pl.col("course", "title", "query", "segments").str.replace_all("\0", "", literal=True),
        *(pl.when(pl.col(name).is_between(0, 1e7)).then(name) for name in ("position", "target", "length")),
        *(pl.when(pl.col(name).is_finite()).then(pl.col(name).clip(0, 1)) for name in ("progress", "score")),
        time=seconds,
    )
    return Batch(ACTS, with_sound_ids(rows.drop(REASON)), done=done, reasons=reasons)


def staff_first(batches: Iterable[Batch], oldest_first: bool = False) -> Iterator[Batch]:
    """Holds all else back on disk, since the line that shows someone to be staff may be the log's last.

    With `oldest_first`, a log that does not run forwards in time is reversed.
    """
    held, ends = [], []
    with tempfile.TemporaryFile() as spool:
        for batch in batches:
            teaching = (pl.col("action") == TEACH).fill_null(False)
            rest = batch.rows.filter(~teaching)
            if not (times := rest["time"].drop_nulls()).is_empty():
                ends += [times[0], times[-1]]
            content = rest.write_ipc(None, compression="lz4").getbuffer()
            held.append((spool.tell(), spool.write(content)))
            yield replace(batch, rows=batch.rows.filter(teaching), done=batch.done / 2)
        backwards = oldest_first and bool(ends) and ends[0] >= ends[-1]
        for count, (start, size) in enumerate(held[::-1] if backwards else held, 1):
            spool.seek(start)
            rows = pl.read_ipc(BytesIO(spool.read(size)))
            yield Batch(ACTS, rows.reverse() if backwards else rows, done=(1 + count / len(held)) / 2)


def fraction(score: float | None, best: float | None, worst: float = 0) -> float | None:
    return (score - worst) / (best - worst) if score is not None and best is not None and best > worst else None


def without_address(text: str) -> str:
    """Each e-mail address gives way to the digest by which xAPI's `mbox_sha1sum` names the same person."""
    return _EMAIL.sub(lambda found: mailbox(f"{found[1]}@{found[2]}"), text) if "@" in text or "%40" in text else text


def mailbox(address: str) -> str:
    mbox = "mailto:" + address.strip().lower().removeprefix("mailto:")
    return f"mbox_sha1sum:{sha1(mbox.encode(), usedforsecurity=False).hexdigest()}"


@lru_cache(maxsize=100_000)
def resource_at(address: str) -> str:
    id = ids.from_address(address)
    return without_address(id) if "//" in id or id.startswith("mailto:") else id
