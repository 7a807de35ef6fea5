"""What the click classifier sees of a pair. All of it comes from clicks and the catalogue, none from non-clicks.

A signal is named `cause.detail`, and an ablation leaves out one cause.
"""

from collections.abc import Mapping
from typing import cast

import numpy as np

from studypath.data.arrays import Floats, Ints
from studypath.data.dataset import Dataset
from studypath.data.histories import WHOLE
from studypath.data.sparse import Sparse
from studypath.evaluation.clicks.factors import factor_signals
from studypath.models import SCORERS, Scorer
from studypath.models.base import TableScorer
from studypath.models.content import ContentScorer

_FROM_CATALOGUE = ("graph", "text", "prerequisites", "syllabus")
"""Not `listing`: in the public benchmarks, a resource's place in the table tells who clicked it first."""
_FROM_ACTIVITY = ("neighbours", "transitions")
"""The ridge regressions would have to be solved for every fold, and the factors say much the same."""

_NEAREST, _REACH = 50, 150
"""How many resources one step of a walk may lead to, and how many a learner's walk keeps between steps."""


class Signals:
    """Holds what is fitted on the catalogue alone, which all folds and splits share."""

    def __init__(self, dataset: Dataset) -> None:
        fitted = {name: SCORERS[name].fit(dataset) for name in _FROM_CATALOGUE}
        self._scorers = {name: one for name, one in fitted.items() if len(cast(TableScorer, one).table.values)}
        self._content = {name: one for name, one in self._scorers.items() if isinstance(one, ContentScorer)}
        self._steps = {name: scorer.table.pruned(_NEAREST) for name, scorer in self._content.items()}
        graph = cast(ContentScorer, fitted["graph"])
        links = Sparse.stack([view.transposed() for view in graph.views.values()])
        self._entities = links.take(np.flatnonzero(links.lengths > 1))

    @property
    def causes(self) -> dict[str, str]:
        """With the words for each. The walks and factors cross the graph even without its scorer."""
        scorers = {name: f"the {name} scorer" for name in (*_FROM_ACTIVITY, *self._scorers)}
        return {name: name for name in ("popularity", "walks", "factors")} | scorers

    def at(self, dataset: Dataset, learner: Ints, resource: Ints) -> dict[str, Floats]:
        """For pairs that the data set's histories do not hold. NaN is unknown."""
        histories = dataset.histories
        clicks = histories.weights(WHOLE).with_values(1)
        scorers: dict[str, Scorer] = {name: SCORERS[name].fit(dataset) for name in _FROM_ACTIVITY} | self._scorers
        asked, candidates = histories.take(learner), resource[:, None].astype(np.int32)
        found = {f"{name}.score": scorer.scores_at(asked, candidates)[:, 0] for name, scorer in scorers.items()}
        # A fold lacks some of the clicks, so counts are put on a scale that does not depend on how many there are.
        popularity = clicks.column_sums() * (clicks.width / max(len(clicks.values), 1))
        found |= _popularity(clicks, popularity, learner, resource)
        for name, scorer in self._content.items():
            described = _content(scorer, clicks, popularity, learner, resource)
            found |= {f"{name}.{detail}": values for detail, values in described.items()}
        found |= _walks(clicks, self._steps, popularity, learner, resource)
        return found | factor_signals(clicks, self._entities, learner, resource)


def _popularity(clicks: Sparse, popularity: Floats, learner: Ints, resource: Ints) -> dict[str, Floats]:
    """How well known the resource is, and whether the learner, or its other learners, like what is well known."""
    audiences, fame = clicks.transposed(), np.log(popularity + 0.1)
    taste = _means(clicks, fame)
    audience_taste = _means(audiences, np.nan_to_num(taste))[resource]
    found = {
        "share": popularity[resource],
        "weighted": clicks.shares().column_sums()[resource],
        "length": clicks.lengths[learner].astype(np.float32),
        "taste": taste[learner],
        "rarities": _means(clicks, (audiences.lengths == 1).astype(float))[learner],
        "above_taste": fame[resource] - taste[learner],
        "audience_length": _means(audiences, np.log1p(clicks.lengths))[resource],
        "audience_taste": audience_taste,
        "audience_above_taste": audience_taste - taste[learner],
    }
    return {f"popularity.{name}": values for name, values in found.items()}


def _content(
    scorer: ContentScorer, clicks: Sparse, popularity: Floats, learner: Ints, resource: Ints
) -> dict[str, Floats]:
    """In each view, the likeness to the history, and the popularity of what shares a word or link with the resource."""
    found = {
        "company": scorer.totals[resource],
        "history_company": _means(clicks, np.log(scorer.totals))[learner],
        "company_popularity": _means(scorer.table, np.log(popularity + 0.1))[resource],
    }
    profiles = clicks.shares()
    for name, view in scorer.views.items():
        if len(view.values):
            terms = view.with_values(1)
            total = _sums(terms, terms.scaled(popularity).column_sums()) - popularity * terms.lengths
            found[f"{name}.popularity"] = (total / (_sums(terms, terms.column_sums() - 1) + 0.5))[resource]
            found[f"{name}.likeness"] = _dots(profiles.times(view, _REACH), view, learner, resource)
    return found


def _walks(
    clicks: Sparse, content: Mapping[str, Sparse], popularity: Floats, learner: Ints, resource: Ints
) -> dict[str, Floats]:
    """The chances that short walks from the history end at the resource.

    A step goes from resource to resource through a shared learner, link or word. A walk is met in the middle: one
    half spreads from the history, and the other back from the resource.
    """
    wanted, row = np.unique(learner, return_inverse=True)
    start = clicks.take(wanted).shares()
    together = clicks.transposed().times(clicks.scaled((clicks.lengths + 1.0) ** -0.5), 2 * _NEAREST).without_diagonal()
    steps = {"learners": together.shares(0.5), **content}
    reached = {name: start.times(step, _REACH) for name, step in steps.items()}
    found = {}
    for last, step in steps.items():
        arriving = step.transposed().pruned(2 * _REACH)
        found[last] = _dots(start, arriving, row, resource)
        found[f"learners.{last}.back"] = _dots(reached["learners"], step, row, resource)
        found |= {f"{first}.{last}": _dots(spread, arriving, row, resource) for first, spread in reached.items()}
    found |= {f"{name}.lift": found[name] / (popularity[resource] + 0.2) for name in ("learners", "learners.learners")}
    scale = (together.row_sums() + 1) ** -0.5
    mutual = together.with_values(together.values * scale[together.columns]).scaled(scale)
    found["mutual"] = _dots(start.times(mutual, _REACH), mutual, row, resource)

    unit = clicks.with_values((clicks.column_sums()[clicks.columns] + 1) ** -0.5).unit_rows()
    peers = unit.take(wanted).times(unit.transposed().pruned(_REACH), 2 * _NEAREST)
    peers = peers.with_values(peers.values**2 * (wanted[peers.rows] != peers.columns)).shares(0.05)
    found["peers"] = peers.take(row).product_at(clicks, resource[:, None].astype(np.int32))[:, 0]
    return {f"walks.{name}": values for name, values in found.items()}


def _dots(left: Sparse, right: Sparse, left_rows: Ints, right_rows: Ints) -> Floats:
    chosen = Sparse.one_per_row(left_rows, 1, len(left))
    return chosen.similarity_at(left, right, right_rows[:, None].astype(np.int32))[:, 0]


def _sums(weights: Sparse, values: Floats) -> Floats:
    return weights.with_values(weights.values * values[weights.columns]).row_sums()


def _means(weights: Sparse, values: Floats) -> Floats:
    totals = weights.row_sums()
    return _sums(weights, values) / np.where(totals > 0, totals, np.nan)
