"""Turns an ingest's columns of ids into row numbers."""

import numpy as np
import polars as pl

from studypath.store.transaction import Transaction

REMEMBERED_IDS = 1_000_000


class _Remembered:
    """Polars gives each id a code, so that only new ids become Python objects."""

    def __init__(self) -> None:
        self.codes = pl.Categorical(pl.Categories.random())
        self.numbers = np.zeros(0, np.int64)
        """By code. No row has the number 0."""
        self._keeper = pl.Series(dtype=self.codes)
        """Codes last only as long as some series has their type."""


class RowNumbers:
    """Remembers a bounded number of ids, because a log in time order names the same learners in chunk after chunk."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._remembered: dict[str, _Remembered] = {}

    def forget(self) -> None:
        self._remembered.clear()

    def of(self, table: str, ids: pl.Series) -> pl.Series:
        """The numbers of learners, actions or resources. Unknown ones are created; null stays null."""
        if table not in self._remembered or len(self._remembered[table].numbers) > REMEMBERED_IDS:
            self._remembered[table] = _Remembered()
        known = self._remembered[table]
        coded = ids.cast(pl.String).cast(known.codes)
        given = coded.drop_nulls()
        codes = given.to_physical().to_numpy()
        known.numbers = np.pad(known.numbers, (0, max(int(codes.max(initial=0)) + 1 - len(known.numbers), 0)))
        new = given.filter(known.numbers[codes] == 0).unique(maintain_order=True)
        numbers = self._transaction.numbers(table, wanted := new.to_list())
        known.numbers[new.to_physical().to_numpy()] = [numbers[id] for id in wanted]
        return pl.Series(known.numbers).gather(coded.to_physical())
