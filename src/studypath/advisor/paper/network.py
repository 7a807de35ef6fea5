"""The policy in which a Q-network chooses between the paper's question and an offer. It needs only NumPy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from studypath.advisor.dialogue import Action, Dialogue
from studypath.advisor.paper.circles import Circles
from studypath.advisor.paper.embeddings import Embeddings
from studypath.advisor.paper.questions import RARE, pruned, walked, weighted_entropies
from studypath.advisor.rules import best_of, holding
from studypath.advisor.simulation import MOST_TURNS
from studypath.data.arrays import Flags, Floats, Ints

ASK, OFFER = range(2)
_BITS, _OF_BELIEF = 20, 4
STATE_WIDTH = MOST_TURNS + _BITS + 1 + _OF_BELIEF


@dataclass(frozen=True)
class Design:
    """The defaults are ACDG as published."""

    pruning: bool = True
    counts_accepted: bool = True
    """The network is told |A|, the number of accepted concepts."""
    residual: bool = True
    on_belief: bool = False
    """The advisor's belief replaces the hard filter and the embeddings' scores, and rare concepts survive pruning."""


SCPR = Design(pruning=False, counts_accepted=False, residual=False)
ON_BELIEF = Design(on_belief=True)


class Options(NamedTuple):
    state: Floats
    question: int | None
    """None where no question is left that splits the candidates."""
    offer: Ints

    def action(self, choice: int) -> Action:
        return self.offer if choice == OFFER or self.question is None else self.question


@dataclass(frozen=True)
class NetworkPolicy:
    design: Design
    embeddings: Embeddings
    circles: Circles
    weights: dict[str, Floats]

    def __call__(self, dialogue: Dialogue) -> Action:
        options = self.options(dialogue)
        return options.action(int(self.values(options.state).argmax()))

    def values(self, state: Floats) -> Floats:
        """Q of asking and of offering: h = ReLU(W₁s), h′ = ReLU(h + W₃ReLU(W₂h)), Q = W₄h′."""

        def layer(name: str, inputs: Floats) -> Floats:
            return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

        hidden = np.maximum(layer("first", state), 0)
        if self.design.residual:
            hidden = np.maximum(hidden + layer("third", np.maximum(layer("second", hidden), 0)), 0)
        return layer("last", hidden)

    def options(self, dialogue: Dialogue) -> Options:
        learner, belief = self.embeddings.learners(dialogue.history)[0], dialogue.belief
        if self.design.on_belief:
            weights, offer = belief.chances, belief.likeliest(dialogue.offers)
            # The perplexity of a belief stands for the number of candidates.
            candidates = round(np.exp(-weights @ np.log(weights + 1e-30)))
        else:
            scores, kept = self.embeddings.scores(learner, dialogue.accepted), holding(dialogue)
            weights, offer = kept / (1 + np.exp(-scores.clip(-30, 30))), best_of(dialogue, scores, kept)
            candidates = int(kept.sum())
        question, entropy = self._question(dialogue, weights, learner)
        state = np.zeros(STATE_WIDTH, np.float32)
        outcomes = dialogue.outcomes[-MOST_TURNS:]
        state[: len(outcomes)] = outcomes
        state[MOST_TURNS : MOST_TURNS + _BITS] = (min(candidates, 2**_BITS - 1) >> np.arange(_BITS)) & 1
        state[MOST_TURNS + _BITS] = self.design.counts_accepted * len(dialogue.accepted) / 5
        if self.design.on_belief:
            state[-_OF_BELIEF:] = 4 * weights[offer].sum(), 2 * entropy, np.log1p(candidates) / 2, len(outcomes) / 5
        return Options(state, question, offer)

    def _question(self, dialogue: Dialogue, weights: Floats, learner: Floats) -> tuple[int | None, float]:
        """Where nothing of use survives pruning, the unpruned concepts are tried."""
        entropies, reached = weighted_entropies(dialogue.traits, weights), walked(dialogue, self.circles)
        others = dialogue.askable[len(reached) :]
        for concepts in (self._kept(dialogue, reached, learner), reached):
            allowed = entropies * np.append(concepts, others)
            if allowed.any():
                return int(allowed.argmax()), float(allowed.max())
        return None, 0.0

    def _kept(self, dialogue: Dialogue, reached: Flags, learner: Floats) -> Flags:
        if not self.design.pruning or not dialogue.accepted:
            return reached
        kept = pruned(reached, dialogue.accepted[-1], learner, self.embeddings, self.circles)
        return kept | (reached & (dialogue.traits.breadth <= RARE)) if self.design.on_belief else kept
