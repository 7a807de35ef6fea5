"""The policy that needs no training: look a few turns ahead, and take the action that ends the conversation soonest.

The search runs breadth first on the likeliest resources, each level of the tree as one matrix. A node is a row of
joint chances: that a resource is the wanted one, and that the conversation comes to this node.
"""

import numpy as np

from studypath.advisor.dialogue import Action, Dialogue
from studypath.data.arrays import Flags, Floats, Ints

_RESOURCES, _QUESTIONS = 96, 96
_BREADTHS = (6, 2, 1)
"""How many questions are tried at each turn of the search, beside an offer."""
_PATIENCE = 3.0
"""Beyond the search, a resource is reached after as many turns as there are offers ahead of it, up to about this
many. From there on questions pay, and the turns grow with the logarithm."""
_LEAST_VARIANCE = 1e-3
"""A question whose answer is surer than this is not worth a turn."""
_USEFUL_VARIANCE = 0.1


def planned(dialogue: Dialogue) -> Action:
    belief, offers = dialogue.belief, dialogue.offers
    likeliest = belief.likeliest(max(_RESOURCES, 2 * offers))
    variance = dialogue.traits.moments(belief.chances)[1] * dialogue.askable
    questions = _most_even(variance)
    if len(likeliest) <= offers or not len(questions):
        return likeliest[:offers]
    chances = _chances(dialogue, likeliest, questions)
    errors = belief.error_rates(likeliest).astype(np.float32)
    weights = belief.chances[likeliest].astype(np.float32)
    search = _Search(errors + (1 - 2 * errors) * chances, offers)
    tried = np.arange(min(_BREADTHS[0], len(questions)))
    turns = search.turns_after(weights[None], np.zeros((1, len(questions)), bool), tried[None], 1)[0]
    # For the resources that the search leaves out, an offer is a lost turn and a good question is not.
    usefulness = variance[questions[tried]] / max(variance[questions[0]], _USEFUL_VARIANCE)
    turns[1:] -= (1 - weights.sum()) * usefulness
    best = int(turns.argmin())
    return int(questions[best - 1]) if best else likeliest[:offers]


def _most_even(variance: Floats) -> Ints:
    questions = np.flatnonzero(variance > _LEAST_VARIANCE)
    if len(questions) > _QUESTIONS:
        questions = questions[np.argpartition(-variance[questions], _QUESTIONS)[:_QUESTIONS]]
    return questions[np.lexsort((questions, -variance[questions]))]


def _chances(dialogue: Dialogue, resources: Ints, questions: Ints) -> Floats:
    """Questions by resources."""
    matrix = dialogue.traits.chances
    place = np.full(matrix.width, len(questions), np.int32)
    place[questions] = np.arange(len(questions))
    resource, entry = matrix.entries(resources)
    chances = np.zeros((len(questions) + 1, len(resources)), np.float32)
    chances[place[matrix.columns[entry]], resource] = matrix.values[entry]
    return chances[:-1]


class _Search:
    def __init__(self, yes: Floats, offers: int) -> None:
        """`yes` is questions by resources: the chance of that answer, errors included."""
        self._yes, self._squares, self._offers = yes, yes**2, offers
        offers_ahead = np.arange(yes.shape[1])[::-1] // offers
        self._turns_by_rank = (1 + _PATIENCE * np.log1p(offers_ahead / _PATIENCE)).astype(np.float32)

    def turns_after(self, nodes: Floats, asked: Flags, questions: Ints, depth: int) -> Floats:
        """Nodes by actions, the offer first: the expected turns that follow the action."""
        count, breadth = questions.shape
        rows = np.arange(count)[:, None]
        children = nodes[:, None].repeat(1 + 2 * breadth, 1)
        children[rows, 0, np.argpartition(nodes, -self._offers)[:, -self._offers :]] = 0
        children[:, 1::2] *= self._yes[questions]
        children[:, 2::2] -= children[:, 1::2]
        spent = asked[:, None].repeat(1 + 2 * breadth, 1)
        spent[rows, np.arange(1, 1 + 2 * breadth), questions.repeat(2, 1)] = True
        turns = self._turns(children.reshape(-1, nodes.shape[1]), spent.reshape(-1, asked.shape[1]), depth)
        turns = turns.reshape(count, -1)
        return np.column_stack([turns[:, 0], turns[:, 1::2] + turns[:, 2::2]])

    def _turns(self, nodes: Floats, asked: Flags, depth: int) -> Floats:
        if depth == len(_BREADTHS):
            return np.sort(nodes) @ self._turns_by_rank
        mass = nodes.sum(1)
        spread = mass[:, None] * (nodes @ self._squares.T) - (nodes @ self._yes.T) ** 2
        spread[asked] = -1
        breadth = min(_BREADTHS[depth], len(self._yes))
        questions = np.argpartition(spread, -breadth)[:, -breadth:]
        turns = self.turns_after(nodes, asked, questions, depth + 1)
        turns[:, 1:][np.take_along_axis(asked, questions, 1)] = np.inf
        return mass + turns.min(1)
