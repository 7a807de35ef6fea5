"""What every model is asked: the test learners' histories, and the answers that it could give."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from studypath.data.arrays import Flags, Ints, batches
from studypath.data.dataset import Activity
from studypath.data.histories import Histories
from studypath.data.sparse import Sparse
from studypath.engine.eligibility import rule_out_touched
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.errors import StudypathError
from studypath.evaluation.terms import REASONS
from studypath.measure.metrics import EMPTY, answer_matrix
from studypath.measure.splits import Split

_FEWEST_LEARNERS = 2


@dataclass(frozen=True)
class Exam:
    learners: list[str]
    histories: Histories
    answers: Sparse
    """Learners by resources. Answers that the catalogue lacks have columns beyond its end."""
    eligible: Flags
    dropped: dict[str, int]
    """The held-out pairs that are no answers, by reason."""
    out_of_reach: dict[str, int]
    """The answers of a given split that no list can hold. They stay, as misses, since the split is not ours to edit."""

    def as_matrix(self, lists: pl.DataFrame, ids: list[str]) -> Ints:
        """Learners by places, from a table of lists."""
        place = lists["rank"].to_numpy() - 1
        matrix = np.full((len(self.learners), place.max(initial=0) + 1), EMPTY, np.int32)
        matrix[numbered(lists["learner"], self.learners), place] = numbered(lists["resource"], ids)
        return matrix


def exam_of(split: Split, activity: Activity, recommender: Recommender, query: Query, now: float) -> Exam:
    """`recommender` only supplies the rules of eligibility, which are the same for every model."""
    eligible = recommender.wanted(query, now)
    if not eligible.any():
        raise StudypathError("No resource can be recommended: all are hidden, not open, or outside the filters.")
    pairs = split.held_out
    ids = pl.concat([pl.Series(recommender.catalogue.ids), pairs["resource"]]).unique(maintain_order=True)
    learners = pairs["learner"].unique(maintain_order=True)
    row, column = numbered(pairs["learner"], learners), numbered(pairs["resource"], ids)
    histories = histories_of(learners, activity)

    obstacles = _obstacles(recommender, histories, row, column, eligible, now)
    reason = pairs["reason"].fill_null(obstacles)
    kept = (pairs["reason"] if split.name == "given" else reason).is_null()
    dropped = _tally(reason.filter(~kept))
    tested, row = np.unique(row[kept.to_numpy()], return_inverse=True)
    if len(tested) < _FEWEST_LEARNERS:
        why = "".join(f" {REASONS[name]}: {count:,}." for name, count in dropped.items())
        raise StudypathError(
            f"There is too little activity to evaluate: at least {_FEWEST_LEARNERS} learners must go on to a new "
            f"resource that could be recommended, and {len(tested)} did. Held-out resources: {len(pairs):,}.{why}"
        )
    answers = answer_matrix(row, column[kept.to_numpy()], (len(tested), len(ids)))
    names = learners.gather(tested).to_list()
    return Exam(names, histories.take(tested), answers, eligible, dropped, _tally(reason.filter(kept)))


def numbered(values: pl.Series, distinct: pl.Series | list[str]) -> Ints:
    """Each value's place among the distinct ones."""
    return values.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).to_numpy()


def histories_of(learners: pl.Series, activity: Activity) -> Histories:
    """A learner whom training has not seen has an empty history."""
    known = activity.histories
    with_empty = replace(known, begin=np.append(known.begin, 0), end=np.append(known.end, 0))
    index = {learner: row for row, learner in enumerate(activity.learners)}
    return with_empty.take(np.array([index.get(learner, len(known)) for learner in learners], int))


def _obstacles(
    recommender: Recommender, histories: Histories, row: Ints, column: Ints, eligible: Flags, now: float
) -> pl.Series:
    """Why each pair could not be in a list, or null. `row` is sorted."""
    catalogue, eligibility = recommender.catalogue, recommender.eligibility
    unknown = column >= len(catalogue)
    column = np.where(unknown, 0, column)
    barred, touched = np.zeros((2, len(row)), bool)
    for batch in batches(len(histories), len(catalogue)):
        pairs = slice(*row.searchsorted([batch.start, batch.stop]))
        cells, some = (row[pairs] - batch.start, column[pairs]), histories.take(batch)
        mask = eligibility.accessible(some, eligible)
        barred[pairs] = mask[cells] < 0
        mask[cells] = 0
        rule_out_touched(some, catalogue, mask)
        touched[pairs] = mask[cells] < 0
    obstacles = {
        "unknown": unknown,
        "repeat": touched,
        "unavailable": ~eligibility.released(now)[column],
        "filtered": ~eligible[column],
        "members_only": barred,
    }
    first = np.select(list(obstacles.values()), list(range(len(obstacles))), len(obstacles))
    return pl.Series([*obstacles, None]).gather(first)


def _tally(reasons: pl.Series) -> dict[str, int]:
    counts = Counter(reasons.to_list())
    return {reason: counts[reason] for reason in REASONS if counts[reason]}
