"""Resource vectors, the two self-attention blocks, their fusion, and the output layer."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from studypath.data.arrays import Ints
from studypath.models.neural.learning import tensor
from studypath.models.neural.updsr.settings import Settings
from studypath.models.neural.updsr.windows import MARKS, Windows
from studypath.training.trainer import mixed_precision

_KEY_WIDTH = 16
_SWITCH_AT = 0.5
_NEVER = -1e4
_STRAY_PENALTY = 3.0
_SALIENCE_SCALE = 4.0
"""Adam moves each weight by about the same amount a step, and these few have far to go."""


class Vectors(nn.Module):
    """EGES (Wang et al., 2018): a resource is a learned mixture of its own embedding and its attributes'."""

    slots: Tensor

    def __init__(self, slots: Ints, width: int, sparse: bool) -> None:
        super().__init__()
        self.register_buffer("slots", torch.tensor(slots, dtype=torch.long), persistent=False)
        self.table = nn.EmbeddingBag(int(slots.max()) + 1, width, mode="sum", sparse=sparse)
        self.mixture = nn.Embedding(len(slots), slots.shape[1], sparse=sparse)
        self.outputs = nn.Embedding(len(slots), width, sparse=sparse)
        nn.init.normal_(self.table.weight, std=0.1)
        nn.init.zeros_(self.outputs.weight)
        nn.init.zeros_(self.mixture.weight)
        self.mixture.weight.data[:, 0] = 1.5

    def forward(self, resources: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The input and output vectors of these resources, or of all."""
        slots, mixture, outputs = self.slots, self.mixture.weight, self.outputs.weight
        if resources is not None:
            slots, mixture, outputs = slots[resources], self.mixture(resources), self.outputs(resources)
        filled = slots >= 0
        shares = mixture.masked_fill(~filled, _NEVER).softmax(1)
        return self.table(slots[filled], _starts(filled), shares[filled]), outputs


class Tables(NamedTuple):
    """All that depends on a resource alone, worked out once for a batch rather than once for each step."""

    inputs: Tensor
    keys: Tensor
    outputs: Tensor


class Interest(nn.Module):
    """Self-attention with Q = K = ReLU((X + P)W), whose rows are averaged into one weight for each step."""

    positions: Tensor

    def __init__(self, places: int, width: int, recency: float) -> None:
        super().__init__()
        angles = torch.arange(places)[:, None] / 10_000 ** (torch.arange(width) // 2 * 2 / width)
        waves = torch.where(torch.arange(width) % 2 == 0, angles.sin(), angles.cos())
        self.register_buffer("positions", waves, persistent=False)
        self.key = nn.Linear(width, _KEY_WIDTH, bias=False)
        self.marked = nn.Linear(MARKS, _KEY_WIDTH, bias=False)
        self.salience = nn.Parameter(torch.zeros(MARKS))
        self.salience.data[1:3] = torch.tensor([-recency, -_STRAY_PENALTY]) / _SALIENCE_SCALE

    def forward(self, inputs: Tensor, keys: Tensor | None, resources: Tensor, marks: Tensor) -> Tensor:
        filled = resources >= 0
        logits = (marks @ (_SALIENCE_SCALE * self.salience)).masked_fill(~filled, _NEVER)
        if keys is None:
            weights = logits.softmax(1)
        else:
            keys = keys.index_select(0, resources.clamp(min=0).flatten()).view(*resources.shape, -1)
            keys = (keys + self.key(self.positions) + self.marked(marks)).relu()
            rows = torch.baddbmm(logits[:, None], keys, keys.mT, alpha=1 / math.sqrt(_KEY_WIDTH))
            weights = (rows.softmax(2) * (filled / filled.sum(1, keepdim=True).clamp(min=1))[:, :, None]).sum(1)
        return _bag(inputs, resources[filled], _starts(filled), weights[filled])


class Network(nn.Module):
    def __init__(self, slots: Ints, settings: Settings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.sampled = len(slots) > settings.negatives
        self.vectors = Vectors(slots, width, self.sampled)
        self.short, self.long = Interest(settings.short, width, 2.5), Interest(settings.long, width, 0.3)
        self.gate = nn.Linear(3 * width, width)
        self.direct = nn.Linear(2 * width, width)
        # It starts as the identity, so that what the walks taught the vectors counts from the first batch.
        self.direct.weight.data = torch.cat([torch.eye(width), 0.3 * torch.eye(width)], 1)
        self.deep = None
        if hidden := settings.hidden:
            self.deep = nn.Sequential(nn.Linear(3 * width + 2 * MARKS, hidden), nn.ReLU(), nn.Linear(hidden, width))

    def tables(self, resources: Tensor | None = None) -> Tables:
        inputs, outputs = self.vectors(resources)
        keys = torch.stack([self.short.key(inputs), self.long.key(inputs)])
        return Tables(inputs, keys, inputs + outputs)

    def forward(self, tables: Tables, windows: Windows) -> Tensor:
        """A vector for each history, whose product with a resource's output vector is its logit.

        The windows' resources are rows of `tables`.
        """
        chosen = self.settings
        resources, marks, bag, bag_weights, bag_starts = (tensor(part, self) for part in windows)
        interests = [
            block(tables.inputs, keys if chosen.attention else None, resources[:, places], marks[:, places])
            for block, keys, places in zip(
                (self.short, self.long), tables.keys, (slice(chosen.short), slice(chosen.short, None)), strict=True
            )
            if len(block.positions)
        ]
        recent, lasting = interests[0], interests[-1]
        profile = _bag(tables.inputs, bag, bag_starts[:-1], bag_weights) if chosen.profile else 0 * recent
        with mixed_precision(recent.device, self.training):
            together = self._dropped(torch.cat([recent, lasting, profile], 1))
            recent, lasting, profile = together.chunk(3, 1)
            fused = torch.lerp(lasting, recent, self._share_of_recent(together, recent, lasting))
            found: Tensor = self.direct(torch.cat([fused, profile], 1))
            if self.deep:
                context = marks[:, [0, min(1, marks.shape[1] - 1)]].flatten(1).to(together.dtype)
                found = found + self.deep(torch.cat([together, context], 1))
        # The last column of the output vectors is each resource's bias.
        return functional.pad(self._dropped(found)[:, :-1].float(), (0, 1), value=1)

    def _share_of_recent(self, together: Tensor, recent: Tensor, lasting: Tensor) -> Tensor:
        match self.settings.fusion:
            case "gate":
                return torch.sigmoid(self.gate(together) + 1).to(recent.dtype)
            case "switch":
                return ((recent - lasting).sum(1, keepdim=True) > _SWITCH_AT).to(recent.dtype)
        return recent.new_tensor(0.5)

    def _dropped(self, values: Tensor) -> Tensor:
        """Dropout whose masks are windows on one random row, as drawing a number for every value is slow."""
        if not self.training:
            return values
        (count, width), keep = values.shape, 1 - self.settings.dropout
        row = (torch.rand(count + width, device=values.device) < keep).to(values.dtype) / keep
        return values * row.unfold(0, width, 1)[:count]


def _starts(filled: Tensor) -> Tensor:
    counts = filled.sum(1)
    return counts.cumsum(0) - counts


def _bag(table: Tensor, rows: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    return functional.embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights)
