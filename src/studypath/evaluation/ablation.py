"""The engine with one part left out."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, in_parallel
from studypath.data.dataset import Dataset
from studypath.data.histories import Histories
from studypath.data.rollup import rolled_up
from studypath.data.sparse import Sparse
from studypath.engine.blend import Blend
from studypath.engine.lookalikes import lookalikes
from studypath.engine.recommender import Recommender
from studypath.engine.stages import Stages
from studypath.engine.training import two_stages
from studypath.explanations.causes import cause_of
from studypath.models import SCORERS, Scorer
from studypath.progress import Progress, part_of

RANKER = "ranker"


def parts_of_engine() -> dict[str, str]:
    """The scorers of one cause stand in for each other, so they are left out together."""
    members: dict[str, list[str]] = {}
    for name in SCORERS:
        members.setdefault(cause_of(name), []).append(name)
    return {cause: ", ".join(names) for cause, names in members.items()} | {RANKER: "the ranker"}


def without_ranker(whole: Recommender) -> Recommender:
    courses = whole.courses and replace(whole.courses, forest=None)
    return replace(whole, main=replace(whole.main, forest=None), courses=courses)


def without_cause(whole: Recommender, dataset: Dataset, cause: str, progress: Progress) -> Recommender:
    """The blend and the ranker are trained again, so that the other scorers can make up for the loss."""

    def ablated(scorer: Scorer) -> Scorer:
        return _silenced(scorer) if cause_of(scorer.name) == cause else scorer

    catalogue = dataset.catalogue
    fixed = {name: ablated(scorer) for name, scorer in whole.main.blend.scorers.items() if not scorer.uses_activity}
    alike = lookalikes(fixed, np.arange(len(catalogue)))

    def fit(data: Dataset) -> Blend:
        names = [name for name in whole.main.blend.scorers if name not in fixed]
        return Blend(dict(in_parallel(lambda name: (name, ablated(SCORERS[name].fit(data))), names)) | fixed, {}, alike)

    def stages(histories: Histories, offered: Flags, start: float, end: float) -> Stages:
        return two_stages(dataset.with_histories(histories), fit, offered, part_of(progress, start, end))

    main = stages(dataset.histories, catalogue.of_kinds(whole.usual_kinds), 0, 0.8)
    courses = whole.courses and stages(
        rolled_up(dataset.histories, catalogue, catalogue.courses), catalogue.courses, 0.8, 1
    )
    return replace(whole, main=main, courses=courses)


class _Silent:
    def add_scores(self, histories: Histories, weight: float, out: Floats) -> None:
        pass

    def scores_at(self, histories: Histories, candidates: Ints) -> Floats:
        return np.zeros(candidates.shape, np.float32)

    def features(self, histories: Histories, candidates: Ints) -> dict[str, Floats]:
        return {}


def _silenced(scorer: Scorer) -> Scorer:
    """It keeps its place, since the ranker's features read some scorers' tables by name, but those are empty."""

    def emptied(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: emptied(part) for key, part in value.items()}
        return value.where(np.zeros(len(value.values), bool)) if isinstance(value, Sparse) else value

    kind = type(type(scorer).__name__, (_Silent, type(scorer)), {})
    return kind(**{field.name: emptied(getattr(scorer, field.name)) for field in fields(scorer) if field.init})
