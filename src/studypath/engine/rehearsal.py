"""The engine as it would have been before the held-out steps, from which the blend and the ranker are learned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from studypath.data.arrays import Flags, Floats
from studypath.data.catalogue import Catalogue
from studypath.data.dataset import Dataset
from studypath.engine.blend import Blend, fitted_weights
from studypath.engine.cases import Cases, cases_of, feature_names
from studypath.engine.holdout import Fold, folds
from studypath.models import NEURAL_SCORERS, SCORERS, Scorer
from studypath.models.starts import StartScorer
from studypath.progress import Progress

Fit = Callable[[Dataset], Blend]
"""Gives the scorers for a data set, as a blend that has no weights yet."""

_NEWCOMER_WEIGHT = 5.0
"""Held-out steps all follow a history, so they cannot weigh the scorer that speaks only where there is none."""


@dataclass(frozen=True)
class Rehearsal:
    folds: list[Fold]
    blends: list[Blend]
    """For each fold, the scorers that were fitted on its training histories."""
    chances: dict[str, Floats]
    """The score that each scorer gave to each held-out answer, fold after fold."""

    @staticmethod
    def of(dataset: Dataset, fit: Fit, rng: np.random.Generator, progress: Progress) -> "Rehearsal":
        held_out, blends = folds(dataset.histories, rng), []
        for number, fold in enumerate(held_out):
            progress("Fitting scorers without the latest steps", number / len(held_out))
            blends.append(fit(dataset.with_histories(fold.training)))
        chances = {name: _chances(held_out, [blend.scorers[name] for blend in blends]) for name in SCORERS}
        return Rehearsal(held_out, blends, chances)

    def joined_by(self, scorers: Sequence[Scorer]) -> "Rehearsal":
        """With one more scorer, which is given as fitted for each fold."""
        pairs = zip(self.blends, scorers, strict=True)
        blends = [replace(blend, scorers=blend.scorers | {scorer.name: scorer}) for blend, scorer in pairs]
        return Rehearsal(self.folds, blends, self.chances | {scorers[0].name: _chances(self.folds, scorers)})

    def first_fold(self) -> "Rehearsal":
        count = len(self.folds[0].answer)
        return Rehearsal(self.folds[:1], self.blends[:1], {name: own[:count] for name, own in self.chances.items()})

    @cached_property
    def weights(self) -> dict[str, float]:
        kinds = [SCORERS.get(name) or NEURAL_SCORERS[name] for name in self.chances]
        return fitted_weights(kinds, np.column_stack([*self.chances.values()])) | {StartScorer.name: _NEWCOMER_WEIGHT}

    def weighted(self) -> list[tuple[Fold, Blend]]:
        pairs = zip(self.folds, self.blends, strict=True)
        return [(fold, replace(blend, weights=self.weights)) for fold, blend in pairs]

    def cases(self, catalogue: Catalogue, offered: Flags, rng: np.random.Generator) -> tuple[list[Cases], list[str]]:
        """The ranker's examples, and the names of their features."""
        names = feature_names(self.folds[0], self.blends[0], catalogue)
        made = (cases_of(fold, blend, catalogue, offered, names, rng) for fold, blend in reversed(self.weighted()))
        return [part for parts in made for part in parts], names


def _chances(held_out: Sequence[Fold], scorers: Sequence[Scorer]) -> Floats:
    pairs = zip(held_out, scorers, strict=True)
    return np.concatenate([[], *(scorer.scores_at(fold.before, fold.answer[:, None])[:, 0] for fold, scorer in pairs)])
