"""Losses that make entity vectors fit the graph: RESCAL and TransR. This module imports PyTorch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from studypath.models.neural.triples.graph import RELATIONS


def rows_of(table: Tensor, numbers: Tensor) -> Tensor:
    """`table[numbers]`, with a backward pass that is several times faster on the processor."""
    return table.index_select(0, numbers.flatten().long()).view(*numbers.shape, *table.shape[1:])


class RelationMaps(nn.Module):
    """A matrix for each relation, which starts as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.matrices = nn.Parameter(torch.eye(width).repeat(RELATIONS, 1, 1))

    def forward(self, vectors: Tensor, relations: Tensor) -> Tensor:
        """One product for each relation, since gathering a matrix for each vector would move width² numbers."""
        ordered, order = relations.flatten().sort(stable=True)
        sizes = ordered.bincount(minlength=RELATIONS).tolist()
        by_relation = torch.split(vectors.flatten(0, -2).index_select(0, order), sizes)
        groups = zip(by_relation, self.matrices.unbind(), strict=True)
        mapped = torch.cat([group @ matrix for group, matrix in groups if len(group)])
        places = torch.empty_like(order).scatter_(0, order, torch.arange(len(order), device=order.device))
        return mapped.index_select(0, places).view_as(vectors)


class GraphEmbedding(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.maps = RelationMaps(width)

    def plausibility(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        """Heads are facts by width, and tails are any number of such."""
        raise NotImplementedError

    def loss(self, entities: Tensor, facts: Tensor) -> Tensor:
        """Each fact must be more plausible than the same with a random tail."""
        head, relation, tail = facts.unbind(1)
        vectors = rows_of(entities, torch.stack([head, tail, torch.randint_like(tail, len(entities))]))
        true, corrupted = self.plausibility(vectors[0], relation, vectors[1:])
        return functional.softplus(corrupted - true).mean()


class Rescal(GraphEmbedding):
    """hᵀ M_r t (Nickel et al. 2011)."""

    def plausibility(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        return torch.sum(self.maps(heads, relations) * tails, -1)


class TransR(GraphEmbedding):
    """-‖W_r h + r - W_r t‖² (Lin et al. 2015)."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.shifts = nn.Parameter(torch.zeros(RELATIONS, width))

    def plausibility(self, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        gaps = self.maps(heads - tails, relations.expand(tails.shape[:-1])) + rows_of(self.shifts, relations)
        return -torch.sum(gaps * gaps, -1)
