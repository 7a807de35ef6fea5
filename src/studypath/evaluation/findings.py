"""What a study found."""

from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import polars as pl

from studypath.evaluation.report import write_page
from studypath.evaluation.terms import Term
from studypath.evaluation.tuning import Tuning
from studypath.measure.intervals import Estimate
from studypath.measure.significance import Difference


@dataclass(frozen=True)
class Row:
    model: str
    results: dict[str, Estimate]
    """By metric: the mean over the seeds, and its interval over learners."""
    deviations: dict[str, float]
    """By metric, the standard deviation between seeds. Empty after a single run."""
    differences: dict[str, Difference]
    """By tested metric: this row less the table's reference. Empty for the reference itself."""


@dataclass(frozen=True)
class Table:
    kind: str
    """One of models, ablation and graph."""
    title: str
    reference: str
    """The label of the row with which the others are compared."""
    rows: dict[str, Row]
    finding: str
    """What the tests show, in a sentence."""


@dataclass(frozen=True, eq=False)
class Study:
    task: str
    """Either lists or clicks."""
    method: str
    seeds: int
    metrics: dict[str, Term]
    tested: tuple[str, ...]
    tables: list[Table]
    """The models beside the baselines come first."""
    tunings: list[Tuning]
    counts: dict[str, int]
    notes: list[str]
    per_learner: pl.DataFrame
    """The columns table, row and learner, then the metrics. For clicks they are pseudo-values."""

    @property
    def verdict(self) -> str:
        return self.tables[0].finding

    @property
    def results(self) -> dict[str, dict[str, Estimate]]:
        """The first table's figures, by model, then by metric."""
        return {row.model: row.results for row in self.tables[0].rows.values()}

    def to_dict(self) -> dict[str, Any]:
        """Everything but the data frame, ready for JSON."""
        return {
            **{name: getattr(self, name) for name in ("verdict", "task", "method", "seeds", "counts", "notes")},
            "tables": [asdict(table) for table in self.tables],
            "tunings": [{"best": tuning.best.model, **asdict(tuning)} for tuning in self.tunings],
        }

    def write_report(self, path: str | PathLike[str]) -> None:
        """One HTML file that needs no network and names no learner."""
        write_page(path, "study.html", study=self)
