"""Ways of writing that hold for a whole file: day or month first, decimal point or comma."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

import polars as pl

from studypath.errors import StudypathError
from studypath.readers.base import LINE, PROBLEM
from studypath.readers.sheet import Sheet

Choice = TypeVar("Choice", bound=str)


class Convention(Generic[Choice]):
    """Settled by the option, else by the values of the file that can be read in one way only."""

    def __init__(
        self,
        sheet: Sheet,
        columns: Sequence[str],
        given: Choice | None,
        votes: Callable[[pl.Series], Mapping[Choice, int]],
    ) -> None:
        self._sheet, self._columns, self._votes = sheet, columns, votes
        self._choice = given
        self._searched = given is not None

    def choice(self) -> Choice | None:
        """Reads ahead until the file has shown its way. Most files never raise the question, so none is asked early."""
        if not self._searched:
            self._searched = True
            tally: Counter[Choice] = Counter()
            for chunk in self._sheet.chunks():
                cells = chunk.cells.filter(pl.col(PROBLEM).is_null())
                for column in set(self._columns) & set(cells.columns):
                    tally.update(self._votes(cells[column].drop_nulls().str.normalize("NFKC").str.strip_chars()))
                ranked = (+tally).most_common(2)
                if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]):
                    self._choice = ranked[0][0]
                    break
        return self._choice

    def undecided(self, rows: pl.DataFrame, column: str, question: str) -> StudypathError:
        """The error for the first of `rows`, whose value can be read in two ways."""
        return StudypathError(f"{self._sheet.name}, line {rows[LINE][0]}: {column} {rows[column][0]!r} {question}.")
