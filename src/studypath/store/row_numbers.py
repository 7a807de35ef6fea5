"""Turns an ingest's columns of ids into row numbers."""

import polars as pl

from studypath.store.transaction import Transaction

REMEMBERED_IDS = 1_000_000


class RowNumbers:
    """Remembers a bounded number of ids, because a log in time order names the same learners in chunk after chunk."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._remembered: dict[str, dict[str, int]] = {}

    def forget(self) -> None:
        self._remembered.clear()

    def of(self, table: str, ids: pl.Series) -> pl.Series:
        """The numbers of learners, actions or resources. Unknown ones are created; null stays null."""
        known = self._remembered.setdefault(table, {})
        if len(known) > REMEMBERED_IDS:
            known.clear()
        distinct = ids.drop_nulls().unique(maintain_order=True)
        wanted = distinct.to_list()
        known |= self._transaction.numbers(table, [id for id in wanted if id not in known])
        numbers = pl.Series([known[id] for id in wanted], dtype=pl.Int64)
        return ids.replace_strict(distinct, numbers, default=None, return_dtype=pl.Int64)
