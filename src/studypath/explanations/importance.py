"""How much each cause matters over many lists."""

from collections import defaultdict

import numpy as np

from studypath.data.histories import Histories
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.explanations.scoring import Scoring

_LISTS = 100
_LEAST_SHARE = 0.0005


def importance(recommender: Recommender, histories: Histories, query: Query, now: float) -> dict[str, float]:
    """Each cause's share of the absolute Shapley values in a seeded sample of the lists, the largest first."""
    wanted, totals = recommender.wanted(query, now), defaultdict[str, float](float)
    for row in np.random.default_rng(0).permutation(len(histories))[:_LISTS].tolist():
        history = histories.take(slice(row, row + 1))
        resources, scores = recommender.rank(history, wanted, query)
        scoring = Scoring.of(recommender, history, wanted, query)
        for resource in resources[scores > -np.inf].tolist():
            for cause, value in scoring.by_cause(resource).values.items():
                totals[cause] += abs(value)
    whole = sum(totals.values())
    largest = sorted(totals, key=lambda cause: -totals[cause])
    return {cause: totals[cause] / whole for cause in largest if totals[cause] > _LEAST_SHARE * whole}
