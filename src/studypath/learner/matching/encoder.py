"""GEMRec's graph encoder: graph attention (Veličković et al. 2018), then DiffPool (Ying et al. 2018) and an MLP."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, relu

HEADS = 8
_SHAPE_FEATURES = 6


class Encoded(NamedTuple):
    nodes: Tensor
    """Graphs by nodes by width, with zeros for padding."""
    graphs: Tensor


class GraphAttention(nn.Module):
    """Without `attention`, a node hears its neighbours in proportion to its links' weights."""

    def __init__(self, width: int, attention: bool) -> None:
        super().__init__()
        self.message, self.own = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        # aᵀWh is linear in h, so each head's two halves of it are one small layer.
        self.interest = nn.Linear(width, 2 * HEADS, bias=False) if attention else None

    def forward(self, nodes: Tensor, log_links: Tensor) -> Tensor:
        logits = log_links[:, None]  # graphs by heads by listening nodes by their neighbours
        if self.interest:
            asking, offering = self.interest(nodes).mT.contiguous().chunk(2, 1)
            logits = logits + leaky_relu(asking[..., None] + offering[:, :, None], 0.2)
        heard = logits.softmax(3) @ self.message(nodes).unflatten(2, (logits.shape[1], -1)).transpose(1, 2)
        return nodes + relu(self.own(nodes) + heard.transpose(1, 2).flatten(2))


class DiffPool(nn.Module):
    """Shares the nodes out among clusters, lets the clusters hear their neighbours, and adds them up."""

    def __init__(self, width: int, clusters: int) -> None:
        super().__init__()
        self.assignment = nn.Linear(width, clusters)
        self.coarse = nn.Linear(2 * width, width)

    def forward(self, nodes: Tensor, links: Tensor, present: Tensor) -> Tensor:
        members = self.assignment(nodes).mT.softmax(1) * present[:, None]
        clusters, ties = members @ nodes, members @ links @ members.mT
        heard = ties @ clusters / (1 + ties.sum(2, keepdim=True))
        return (clusters + relu(self.coarse(torch.cat([clusters, heard], 2)))).sum(1)


class GraphEncoder(nn.Module):
    """`size` is the number of nodes of a large graph. DiffPool gets a quarter as many clusters."""

    def __init__(self, width: int, size: int, layers: int = 3, attention: bool = True, pooling: bool = True) -> None:
        super().__init__()
        self.size = size
        self.shape = nn.Linear(_SHAPE_FEATURES, width)
        self.layers = nn.ModuleList(GraphAttention(width, attention) for _ in range(layers))
        self.pool = DiffPool(width, -(-size // 4)) if pooling else None
        self.mlp = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))

    def forward(self, features: Tensor, links: Tensor, present: Tensor) -> Encoded:
        """`features` has a row for each node that is `present`. `links` is graphs by nodes by nodes."""
        nodes = self.shape(_shape(links))
        nodes = nodes.flatten(0, 1).index_add(0, present.flatten().nonzero()[:, 0], features).view_as(nodes)
        log_links = (links + torch.eye(links.shape[1], device=links.device)).log()
        for layer in self.layers:
            nodes = layer(nodes, log_links)
        nodes = nodes * present[..., None]
        pooled = (self.pool(nodes, links, present) if self.pool else nodes.sum(1)) / self.size
        return Encoded(nodes, pooled + self.mlp(pooled))


def _shape(links: Tensor) -> Tensor:
    """What attention cannot see, since it averages: how many walks leave each node, and how many come back."""
    two = links @ links
    degree = links.sum(2)
    further = two.sum(2)
    counts = degree, further, (two @ degree[..., None])[..., 0], (two * links).sum(2), (two * two).sum(2)
    return torch.stack([*(count.log1p() for count in counts), degree.clamp(max=4)], 2) - 1
