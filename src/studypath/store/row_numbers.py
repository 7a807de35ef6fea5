"""Turns an ingest's columns of ids into row numbers."""

import polars as pl

from studypath.store.transaction import Transaction

REMEMBERED_IDS = 1_000_000

_SCHEMA = pl.Schema({"id": pl.String(), "seq": pl.Int64()})


class RowNumbers:
    """Remembers a bounded number of ids, because a log in time order names the same learners in chunk after chunk."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._remembered: dict[str, pl.DataFrame] = {}

    def forget(self) -> None:
        self._remembered.clear()

    def of(self, table: str, ids: pl.Series) -> pl.Series:
        """The numbers of learners, actions or resources. Unknown ones are created; null stays null."""
        column = ids.to_frame("id")
        wanted = column.drop_nulls().unique(maintain_order=True)
        remembered = self._remembered.get(table, _SCHEMA.to_frame())
        known = remembered.join(wanted, on="id", how="semi")
        missing = wanted.join(known, on="id", how="anti", maintain_order="left")["id"].to_list()
        numbers = self._transaction.numbers(table, missing)
        fetched = pl.DataFrame({"id": list(numbers), "seq": list(numbers.values())}, _SCHEMA)
        self._remembered[table] = pl.concat([remembered, fetched]).tail(REMEMBERED_IDS)
        return column.join(pl.concat([known, fetched]), on="id", how="left", maintain_order="left")["seq"]
