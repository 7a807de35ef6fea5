"""GEMRec's network: fused features on the nodes, and one encoder for the graphs of learners and of resources."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from studypath.data.arrays import Ints
from studypath.data.sparse import Sparse
from studypath.graph.neural.fusion import Fusion
from studypath.learner.matching.encoder import GraphEncoder
from studypath.learner.matching.network import distances_between
from studypath.models.neural.gemrec.graphs import HELD, KNOWN, TAKEN, Subgraphs
from studypath.models.neural.gemrec.settings import Settings
from studypath.models.neural.gemrec.views import MODALITIES
from studypath.models.neural.learning import tensor

Features = Callable[[Ints], Tensor]
"""The vectors of some nodes."""


class NodeFeatures(nn.Module):
    """Needed only in training. A built model keeps what it gives for each node."""

    def __init__(self, views: Sequence[Sparse], settings: Settings) -> None:
        super().__init__()
        width, self.width = settings.width, settings.width
        self.views = {
            name: view
            for name, view in zip(MODALITIES, views, strict=True)
            if getattr(settings, name) and view.columns.size
        }
        self.bags = nn.ModuleDict(
            {name: nn.EmbeddingBag(view.width, width, mode="sum") for name, view in self.views.items()}
        )
        self.fusion = Fusion(width) if settings.fusion and self.views else None
        self.identity = nn.Embedding(len(views[0]), width, sparse=True) if settings.identity else None
        if self.identity:
            nn.init.normal_(self.identity.weight, std=0.3)
        self.content_share = nn.Parameter(torch.full((width,), 0.3))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, nodes: Ints) -> Tensor:
        views = self.content_share.new_zeros(len(nodes), len(MODALITIES), self.width)
        present = np.zeros(views.shape[:2], bool)
        for name, view in self.views.items():
            terms, modality = view.take(nodes), MODALITIES.index(name)
            bags = terms.columns, terms.starts[:-1], terms.values
            views[:, modality] = self.bags[name](*(tensor(part, self) for part in bags))
            present[:, modality] = terms.lengths > 0
        # The fusion needs one modality, so a node that has none has an empty text.
        present[:, 0] |= ~present.any(1)
        fused = self.fusion(views, tensor(present, self)) if self.fusion else views.sum(1)
        features = self.content_share * fused
        return self.dropout(features + self.identity(tensor(nodes, self)) if self.identity else features)


class Gemrec(nn.Module):
    def __init__(self, resource_count: int, settings: Settings) -> None:
        super().__init__()
        width, self.by_distance = settings.width, settings.score == "distance"
        size = settings.resources + settings.concepts
        self.encoder = GraphEncoder(width, size, settings.layers, settings.attention, settings.pooling)
        # How much of a node's features enter, by its role and mastery. At first the latest resource counts most.
        shares = torch.cat([torch.ones(TAKEN), torch.arange(1.0, settings.resources + 1) ** -1])
        shares[[HELD, KNOWN]] = 0.2
        self.shares = nn.Parameter(shares[:, None].repeat(1, width))
        self.roles = nn.Parameter(torch.zeros(len(shares), width))
        self.mastery = nn.Linear(1, width)
        nn.init.constant_(self.mastery.weight, 1)
        nn.init.constant_(self.mastery.bias, 0.5)
        self.wanted = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.offered = nn.LayerNorm(width)
        self.sharpness = nn.Parameter(torch.tensor(2.0))
        self.bias = nn.Parameter(torch.zeros(resource_count))

    def encode(self, features: Features, *batches: Subgraphs) -> list[Tensor]:
        """A vector for each graph of each batch. A node's features are worked out once, however many graphs hold it."""
        listed = [graphs.nodes[graphs.nodes >= 0] for graphs in batches]
        distinct = np.unique(np.concatenate(listed))
        table, vectors = features(distinct), []
        for graphs, nodes in zip(batches, listed, strict=True):
            present = graphs.nodes >= 0
            roles = tensor(graphs.roles[present], self)
            shares = self.shares.index_select(0, roles) * self.mastery(tensor(graphs.mastery[present, None], self))
            rows = table.index_select(0, tensor(distinct.searchsorted(nodes), self)) * shares
            rows = rows + self.roles.index_select(0, roles)
            vectors.append(self.encoder(rows, tensor(graphs.links, self), tensor(present, self)).graphs)
        return vectors

    def logits(self, learners: Tensor, resources: Tensor, numbers: Ints) -> Tensor:
        """Learners by resources, in the last two dimensions. `numbers` says which resources they are."""
        if self.by_distance:
            fit = -self.sharpness.exp() * distances_between(learners, resources)
        else:
            fit = self.wanted(learners) @ self.offered(resources).mT / learners.shape[-1] ** 0.5
        return fit + self.bias[tensor(numbers, self)].unsqueeze(-2)
