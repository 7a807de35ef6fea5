"""What an evaluation found."""

from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from os import PathLike
from typing import Any

import polars as pl

from studypath.evaluation.report import write_page
from studypath.evaluation.terms import FEW_LEARNERS, label_of, subject_of
from studypath.measure.intervals import Estimate
from studypath.measure.significance import Difference


@dataclass(frozen=True)
class Slice:
    learners: int
    results: dict[str, dict[str, Estimate]]
    """By model, then by metric."""
    best_baseline: str
    """The baseline with the highest NDCG in this slice."""
    differences: dict[str, Difference]
    """Every other model's NDCG less the best baseline's, paired by learner."""

    def standing(self, model: str) -> str:
        """Whether a model is "ahead" of the best baseline, "behind" it, or "undecided"."""
        return self.differences[model].standing if self.learners >= FEW_LEARNERS else "undecided"


@dataclass(frozen=True, eq=False)
class Evaluation:
    split: str
    """One of time, last and given."""
    cut: datetime | None
    """When the test period of a time split begins."""
    k: int
    models: list[str]
    """The models that were asked for. The results hold these first, then the baselines."""
    slices: dict[str, Slice]
    """Those of `terms.SLICES` that have any learners, which `all` always has."""
    counts: dict[str, int]
    dropped: dict[str, int]
    """The held-out pairs of learner and resource that are no answers, by reason."""
    notes: list[str]
    per_learner: pl.DataFrame
    """A row for each model and test learner: `history` and `answers` count resources, and the metrics follow."""
    lists: pl.DataFrame
    """The columns model, learner, rank, resource and score."""
    importance: dict[str, float] = field(default_factory=dict)
    """Each cause's share of the engine's scores, if the engine was asked for."""

    @property
    def results(self) -> dict[str, dict[str, Estimate]]:
        """The figures for all test learners, by model, then by metric."""
        return self.slices["all"].results

    @property
    def leader(self) -> str:
        """The model with the highest NDCG among those that were asked for."""
        return max(self.models, key=self._ndcg)

    @property
    def verdict(self) -> str:
        overall, leader = self.slices["all"], self.leader
        subject = subject_of(leader)
        if overall.learners < FEW_LEARNERS:
            return f"With only {overall.learners} test learners, it is too early to say which model is best."
        if leader == overall.best_baseline:
            return f"{subject} is itself the best of the simple baselines."
        baseline = f"the best simple baseline, {label_of(overall.best_baseline).lower()}"
        standing = overall.standing(leader)
        if standing == "undecided":
            return f"{subject} is neither clearly better nor clearly worse than {baseline}."
        to_beat = self._ndcg(overall.best_baseline)
        margin = f"{abs(self._ndcg(leader) / to_beat - 1):,.0%} " if to_beat else ""
        direction = "better" if standing == "ahead" else "worse"
        return f"{subject} ranks what learners chose next {margin}{direction} than {baseline}."

    def to_dict(self) -> dict[str, Any]:
        """Everything but the data frames, ready for JSON."""
        plain = {one.name: getattr(self, one.name) for one in fields(self) if one.type is not pl.DataFrame}
        slices = {name: asdict(part) for name, part in self.slices.items()}
        cut = self.cut and self.cut.astimezone(UTC).isoformat()
        return {"verdict": self.verdict, **plain, "cut": cut, "slices": slices}

    def write_report(self, path: str | PathLike[str]) -> None:
        """One HTML file that needs no network and names no learner."""
        write_page(path, "report.html", evaluation=self)

    def _ndcg(self, model: str) -> float:
        return self.results[model]["ndcg"].value or 0.0
