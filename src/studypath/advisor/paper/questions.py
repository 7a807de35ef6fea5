"""The paper's choice of a question: walk the graph, prune by similar learners, and take the highest entropy."""

import numpy as np

from studypath.advisor.dialogue import Dialogue
from studypath.advisor.paper.circles import Circles
from studypath.advisor.paper.embeddings import Embeddings, unit
from studypath.advisor.traits import Traits
from studypath.data.arrays import Flags, Floats

SIMILAR_LEARNERS, KEPT_CONCEPTS = 20, 50
RARE = 10
"""A concept that at most this many resources teach has too few learners to be judged by them."""
_LEAST_SHARE = 1e-4


def walked(dialogue: Dialogue, circles: Circles) -> Flags:
    """The unasked concepts two hops from the latest accepted one, through a resource or a circle of learners."""
    traits = dialogue.traits
    count = len(traits.breadth)
    if not dialogue.accepted:
        return dialogue.askable[:count].copy()
    latest, reached = dialogue.accepted[-1], np.zeros(count, bool)
    teachers = traits.teachers.columns[slice(*traits.teachers.starts[latest : latest + 2])]
    reached[traits.taught.columns[traits.taught.entries(teachers)[1]]] = True
    reached[circles.concepts_of(circles.liking(latest))] = True
    return reached & dialogue.askable[:count]


def pruned(candidates: Flags, latest: int, learner: Floats, embeddings: Embeddings, circles: Circles) -> Flags:
    """Of the concepts that the closest learners who like `latest` prefer, those closest to it. It may be none."""
    preferred = np.unique(circles.concepts_of(circles.closest(circles.liking(latest), learner, SIMILAR_LEARNERS)))
    preferred = preferred[candidates[preferred]]
    closeness = unit(embeddings.concepts[preferred]) @ embeddings.concepts[latest]
    kept = np.zeros(len(candidates), bool)
    kept[preferred[np.argsort(-closeness, kind="stable")[:KEPT_CONCEPTS]]] = True
    return kept


def weighted_entropies(traits: Traits, weights: Floats) -> Floats:
    """For each trait, the bits in its answer when resources count by their weights. Both answers count, as in SCPR."""
    share = traits.shares(weights)
    entropies = np.zeros(len(share))
    splitting = np.flatnonzero((share > _LEAST_SHARE) & (share < 1 - _LEAST_SHARE))
    share = share[splitting]
    entropies[splitting] = -share * np.log2(share) - (1 - share) * np.log2(1 - share)
    return entropies
