"""Deep Q-learning against the simulated learner, with the paper's rewards. This module imports PyTorch."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from studypath.advisor.dialogue import ACCEPTED
from studypath.advisor.paper.network import ASK, OFFER, STATE_WIDTH, NetworkPolicy
from studypath.advisor.rehearsal import Rehearsal
from studypath.advisor.simulation import MOST_TURNS, mistakes_of
from studypath.data.arrays import Floats
from studypath.models.neural.base import weights_of
from studypath.progress import Progress
from studypath.training.trainer import seeded

SUCCESS, ACCEPTED_QUESTION, SETBACK, TIMEOUT = 1.0, 0.01, -0.1, -0.3
"""A setback is a refused question or a failed offer."""
_WIDTH, _REPLAY, _BATCH, _DISCOUNT, _RATE, _REFRESH = 128, 50_000, 128, 0.999, 1e-3, 20
_FIRST_EXPLORATION, _LAST_EXPLORATION = 0.9, 0.05
_ERROR_RATES = 0.0, 0.1
"""Each simulated learner has one of these, and the network is not told which."""


class QNetwork(nn.Module):
    def __init__(self, residual: bool) -> None:
        super().__init__()
        self.residual = residual
        self.first, self.last = nn.Linear(STATE_WIDTH, _WIDTH), nn.Linear(_WIDTH, 2)
        if residual:
            self.second, self.third = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, states: Tensor) -> Tensor:
        hidden = self.first(states).relu()
        if self.residual:
            hidden = (hidden + self.third(self.second(hidden).relu())).relu()
        values: Tensor = self.last(hidden)
        return values


class _Step(NamedTuple):
    state: Floats
    action: int
    reward: float
    after: Floats
    goes_on: bool
    may_ask: bool
    """In the state `after`."""


def with_network(policy: NetworkPolicy, rehearsal: Rehearsal, conversations: int, progress: Progress) -> NetworkPolicy:
    """The policy with weights trained by one update a conversation. The network is too small to gain by a GPU."""
    with seeded(0):
        network = QNetwork(policy.design.residual)
    target, random = deepcopy(network), np.random.default_rng(0)
    optimiser = torch.optim.RMSprop(network.parameters(), _RATE, foreach=True)
    # These arrays share the parameters' memory, so the NumPy policy acts on every update.
    acting = replace(policy, weights={name: values.numpy() for name, values in network.state_dict().items()})
    columns = [torch.zeros(_REPLAY, *shape) for shape in ((STATE_WIDTH,), (), (), (STATE_WIDTH,), (), ())]
    memory, stored = [column.numpy() for column in columns], 0
    for number in range(conversations):
        done = number / conversations
        exploration = _LAST_EXPLORATION + (_FIRST_EXPLORATION - _LAST_EXPLORATION) * np.exp(-5 * done)
        for step in _conversation(acting, rehearsal, exploration, random):
            for column, value in zip(memory, step, strict=True):
                column[stored % _REPLAY] = value
            stored += 1
        batch = torch.from_numpy(random.integers(min(stored, _REPLAY), size=_BATCH))
        optimiser.param_groups[0]["lr"] = _RATE * (1 - done)
        optimiser.zero_grad()
        torch.autograd.backward(_loss(network, target, *(column[batch] for column in columns)))
        optimiser.step()
        if number % _REFRESH == 0:
            target.load_state_dict(network.state_dict())
            progress("Training the advisor's network", done)
    return replace(policy, weights=weights_of(network))


def _conversation(
    policy: NetworkPolicy, rehearsal: Rehearsal, exploration: float, random: np.random.Generator
) -> Iterator[_Step]:
    case = rehearsal.practice[random.integers(len(rehearsal.practice))]
    dialogue = rehearsal.start(case)
    options = policy.options(dialogue)
    for turn, wrong in enumerate(mistakes_of(random.choice(_ERROR_RATES), random).tolist(), 1):
        chosen = random.integers(2) if random.random() < exploration else policy.values(options.state).argmax()
        choice, state = OFFER if options.question is None else int(chosen), options.state
        if (replied := case.reply(dialogue, options.action(choice), wrong)) is None:
            yield _Step(state, choice, SUCCESS, state, False, False)
            return
        dialogue, options, goes_on = replied, policy.options(replied), turn < MOST_TURNS
        reward = TIMEOUT if not goes_on else ACCEPTED_QUESTION if dialogue.outcomes[-1] == ACCEPTED else SETBACK
        yield _Step(state, choice, reward, options.state, goes_on, options.question is not None)


def _loss(
    network: QNetwork, target: QNetwork,
    states: Tensor, actions: Tensor, rewards: Tensor, after: Tensor, goes_on: Tensor, may_ask: Tensor,
) -> Tensor:  # fmt: skip
    with torch.no_grad():
        values = target(after)
        values[may_ask == 0, ASK] = -torch.inf
        aim = rewards + _DISCOUNT * goes_on * values.amax(1)
    return nn.functional.huber_loss(network(states).gather(1, actions.long()[:, None])[:, 0], aim)
