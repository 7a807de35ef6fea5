"""From each model's lists to figures: for each learner, and for each slice of the exam."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.sparse import Sparse, tf_idf
from studypath.evaluation.exam import Exam
from studypath.evaluation.results import Slice
from studypath.evaluation.terms import BASELINES, LONGEST_SHORT_HISTORY, METRICS
from studypath.measure.intervals import Bootstrap, coverage
from studypath.measure.metrics import accuracy, diversity, novelty
from studypath.measure.significance import compared
from studypath.models.text import TextScorer

_TERMS_PER_RESOURCE = 50


class Marking:
    """`tables` holds each model's lists as `list_table` gives them. All that describes a resource is from training."""

    def __init__(self, dataset: Dataset, exam: Exam, tables: Mapping[str, pl.DataFrame], k: int) -> None:
        self._dataset, self._exam, self._k = dataset, exam, k
        self._lists = {model: exam.as_matrix(table, dataset.catalogue.ids) for model, table in tables.items()}
        usage = _usage(dataset)
        self._users = usage.row_sums()
        vectors, learners = _vectors(dataset, usage), int(np.count_nonzero(dataset.histories.lengths))
        self._values = {
            model: accuracy(lists, exam.answers, k)
            | {"diversity": diversity(lists, vectors), "novelty": novelty(lists, self._users, learners)}
            for model, lists in self._lists.items()
        }

    def per_learner(self) -> pl.DataFrame:
        exam = self._exam
        facts = pl.DataFrame({"learner": exam.learners, "history": self._history, "answers": exam.answers.lengths})
        return pl.concat(
            facts.select(pl.lit(model).alias("model"), pl.all()).hstack(pl.DataFrame(values, nan_to_null=True))
            for model, values in self._values.items()
        )

    def slices(self) -> dict[str, Slice]:
        """The slices that have any learners."""
        answers, history = self._exam.answers, self._history
        new = answers.where(np.isin(answers.columns, np.flatnonzero(self._users == 0)))
        of_new = {model: self._values[model] | accuracy(lists, new, self._k) for model, lists in self._lists.items()}
        parts = {
            "all": (history >= 0, self._values),
            "long_histories": (history > LONGEST_SHORT_HISTORY, self._values),
            "short_histories": ((history > 0) & (history <= LONGEST_SHORT_HISTORY), self._values),
            "newcomers": (history == 0, self._values),
            "new_resources": (new.lengths > 0, of_new),
        }
        return {name: self._slice(chosen, values) for name, (chosen, values) in parts.items() if chosen.any()}

    def _slice(self, chosen: Flags, values: Mapping[str, Mapping[str, Floats]]) -> Slice:
        learners, eligible = int(chosen.sum()), int(self._exam.eligible.sum())
        bootstrap = Bootstrap(learners)
        results = {
            model: {
                name: coverage(lists[chosen], eligible)
                if name == "coverage"
                else bootstrap.mean(values[model][name][chosen])
                for name in METRICS
            }
            for model, lists in self._lists.items()
        }
        ndcg = {model: metrics["ndcg"][chosen] for model, metrics in values.items()}
        best = max(BASELINES, key=lambda model: ndcg[model].mean())
        differences = compared({model: own - ndcg[best] for model, own in ndcg.items() if model != best}, bootstrap)
        return Slice(learners, results, best, differences)

    @cached_property
    def _history(self) -> Ints:
        """How many distinct resources each test learner had used."""
        histories = self._exam.histories
        row, step = histories.positions
        return np.bincount(row[histories.steps.first[step]], minlength=len(histories))


def _usage(dataset: Dataset) -> Sparse:
    """Resources by learners, with a 1 where the learner used the resource or a part of it."""
    histories = dataset.histories
    row, step = histories.positions
    direct = Sparse.from_entries(histories.steps.resource[step], row, 1, (len(dataset.catalogue), len(histories)))
    return (direct + dataset.catalogue.wholes.with_values(1).transposed().times(direct)).with_values(1)


def _vectors(dataset: Dataset, usage: Sparse) -> Sparse:
    """Learners and words weigh the same. The words let resources that nobody has used be alike too."""
    words = tf_idf(TextScorer.fit(dataset).bodies).pruned(_TERMS_PER_RESOURCE)
    return Sparse.stack([part.unit_rows().transposed() for part in (usage, words)]).transposed().unit_rows()
