"""The steps from layers of triples to a learner's vector. Layers are lists, as slices are slow to learn through."""

import torch
from torch import Tensor, nn

from studypath.models.neural.triples.embedding import rows_of
from studypath.models.neural.triples.graph import RELATIONS
from studypath.models.neural.triples.network import passing

_HIDDEN = 16


class TripleAttention(nn.Module):
    """E_l = Σ softmax(MLP([e₀; h; r]) / √d) t, for rows by triples."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # The first layer is split by input, so that e₀ is mapped once for all its triples and r is a look-up.
        self.of_origin, self.of_head = nn.Linear(width, _HIDDEN), nn.Linear(width, _HIDDEN, bias=False)
        self.of_relation = nn.Parameter(torch.randn(RELATIONS, _HIDDEN))
        self.out = nn.Parameter(torch.zeros(_HIDDEN))
        self.scale = width**-0.5

    def forward(self, origin: Tensor, heads: Tensor, relations: Tensor, tails: Tensor) -> Tensor:
        hidden = self.of_head(heads) + rows_of(self.of_relation, relations) + self.of_origin(origin)[:, None]
        shares = torch.softmax(hidden.relu_() @ (self.out * self.scale), 1)
        return (shares[:, None] @ tails).squeeze(1)


class Decay(nn.Module):
    """D₀ = e₀ and D_l = E_l + μ_l D_{l-1}, with each μ learned between 0 and 1."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.factors = nn.Parameter(torch.zeros(layers))

    def forward(self, origin: Tensor, layers: list[Tensor]) -> list[Tensor]:
        decayed = [origin]
        for layer, factor in zip(layers, self.factors.sigmoid(), strict=True):
            decayed.append(layer + factor * decayed[-1])
        return decayed[1:]


def latent_interest(candidates: Tensor, keys: Tensor, tails: Tensor) -> Tensor:
    """Z = Σ softmax(vᵀ R h) t for each candidate v, where `keys` are the deepest triples' R h."""
    return torch.softmax(candidates @ keys.mT, -1) @ tails


class Refinement(nn.Module):
    """H₁ = T₁ and H_k = T_k + MLP([H_{k-1}; T_k]), then one linear map of all the H. Without `residual`, H is T."""

    def __init__(self, layers: int, width: int, residual: bool) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), passing([0], width))
            for _ in range((layers - 1) * residual)
        )
        self.out = passing([1 / layers] * layers, width)

    def forward(self, mixed: list[Tensor]) -> Tensor:
        refined = list(mixed)
        for place, block in enumerate(self.blocks, 1):
            refined[place] = refined[place] + block(torch.cat(refined[place - 1 : place + 1], -1))
        vectors: Tensor = self.out(torch.cat(refined, -1))
        return vectors
