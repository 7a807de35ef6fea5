"""Players' signals and marks of completion, and the events that follow from them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np
import polars as pl

from studypath.data.playback import SIGNAL, outcomes
from studypath.store.database import Row, quoted
from studypath.store.events import MICROSECONDS, numbering
from studypath.store.row_numbers import RowNumbers
from studypath.store.transaction import Transaction

_MOST_UNSETTLED = 1_000_000
_PAIRS_AT_ONCE = 200
_EVENT = ("learner", "resource", "fingerprint", "microseconds", "action", "progress", "score")
_PAIRS = pl.Schema({"learner": pl.Int64(), "resource": pl.Int64()})


def digests(texts: Iterable[str]) -> pl.Series:
    """Stored signals depend on this function never changing."""
    joined = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
    return pl.Series(np.frombuffer(joined, ">i8").astype(np.int64))


class Signals:
    """The events of a learner and resource are worked out anew from all their signals, so order is no matter."""

    def __init__(self, transaction: Transaction, numbers: RowNumbers) -> None:
        self._transaction, self._connection, self._numbers = transaction, transaction.connection, numbers
        self._unsettled = _PAIRS.to_frame()

    def add(self, frame: pl.DataFrame) -> int:
        """Store those that are new, and count them. `identity` tells one from another, and `time` is in seconds."""
        rows = frame.select(
            *SIGNAL[2:],
            seq=digests(frame["identity"].to_list()),
            learner=self._numbers.of("learners", frame["learner"]),
            resource=self._numbers.of("resources", frame["resource"]),
            microseconds=(pl.col("time") * MICROSECONDS).round().cast(pl.Int64),
        )
        # Those of one learner and resource are stored together, as they will be read.
        rows = rows.unique("seq", keep="first", maintain_order=True).sort(*_PAIRS)
        new = self._connection.insert_unseen("signals", rows.select(column.name for column in rows if column.count()))
        # Known signals count too: the catalogue may have learnt the recording's length since.
        self._unsettle(rows.select(*_PAIRS))
        return new

    def void(self, ids: Sequence[str]) -> int:
        """Remove the events and signals that have these ids, and refuse them in future. Counts the new ids."""
        connection, keys = self._connection, [(key,) for key in digests(ids)]
        found = connection.find("signals", ("learner", "resource", "seq"), ("seq",), keys)
        connection.execute_many("DELETE FROM events WHERE id = ?", [(id,) for id in ids])
        connection.execute_many("DELETE FROM events WHERE learner = ? AND resource = ? AND fingerprint = ?", found)
        connection.execute_many("DELETE FROM signals WHERE seq = ?", keys)
        self._unsettle(pl.DataFrame([row[:2] for row in found], _PAIRS, orient="row"))
        return connection.insert_unseen("voided", pl.DataFrame(keys, {"seq": pl.Int64}, orient="row"))

    def voided(self, ids: pl.Series) -> list[str]:
        if not ids.count() or not self._connection.rows("SELECT 1 FROM voided LIMIT 1"):
            return []
        listed = ids.drop_nulls().to_list()
        by_key = dict(zip(digests(listed), listed, strict=True))
        return [by_key[key] for (key,) in self._connection.find("voided", ("seq",), ("seq",), [(k,) for k in by_key])]

    def settle(self) -> None:
        """Bring the events up to date with the signals."""
        pairs, self._unsettled = self._unsettled.unique().sort(*_PAIRS), _PAIRS.to_frame()
        keys = [(resource,) for resource in pairs["resource"].unique()]
        durations: dict[int, float | None] = dict(
            self._connection.find("resources", ("seq", "duration"), ("seq",), keys)
        )
        for part in pairs.iter_slices(_PAIRS_AT_ONCE):
            self._settle(part.rows(), durations)

    def _unsettle(self, pairs: pl.DataFrame) -> None:
        self._unsettled = pl.concat([self._unsettled, pairs.unique()])
        if self._unsettled.height > _MOST_UNSETTLED:
            self._unsettled = self._unsettled.unique()
            if self._unsettled.height > _MOST_UNSETTLED / 2:
                self.settle()

    def _settle(self, pairs: Sequence[Row], durations: dict[int, float | None]) -> None:
        listed = ",".join(f"({learner:d},{resource:d})" for learner, resource in pairs)
        wanted = f"(VALUES {listed}) AS wanted CROSS JOIN signals WHERE learner = column1 AND resource = column2"
        signals = self._connection.rows(f"SELECT {quoted(SIGNAL)}, learner, resource FROM {wanted}")
        by_pair = defaultdict(list)
        for row in signals:
            by_pair[row[-2:]].append(row[:-2])
        due = []
        for pair in pairs:
            due += [pair + outcome for outcome in outcomes(by_pair[pair], durations[pair[1]])]
        actions = self._transaction.numbers("actions", (row[4] for row in due))
        self._replace([(*row[:4], actions[row[4]], *row[5:]) for row in due], pairs, {row[0] for row in signals})

    def _replace(self, due: Sequence[Row], pairs: Sequence[Row], signals: set[int]) -> None:
        """Of the events that stem from `signals`, only those that differ are written."""
        connection, learners = self._connection, ",".join({f"{learner:d}" for learner, _ in pairs})
        theirs = connection.rows(f"SELECT seq, {quoted(_EVENT)} FROM events WHERE learner IN ({learners})")
        stale = {row[1:]: row[:1] for row in theirs if row[3] in signals}
        missing = [row for row in due if stale.pop(row, None) is None]
        connection.execute_many("DELETE FROM events WHERE seq = ?", list(stale.values()))
        with numbering(connection) as first:
            connection.insert("events", ("seq", *_EVENT), [(seq, *row) for seq, row in enumerate(missing, first)])
