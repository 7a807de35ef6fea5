"""The network that tells how two concepts are related."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from studypath.graph.neural.fusion import DROPOUT, WIDTH, SentenceEncoder
from studypath.graph.neural.paths import PATH_WIDTH, RELATIONS
from studypath.graph.neural.sentence import Sentence
from studypath.graph.neural.text import Transformer

UNRELATED = len(RELATIONS)


class PathAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Sequential(nn.Linear(PATH_WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.query = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, ends: Tensor, paths: Tensor) -> Tensor:
        encoded = self.encode(paths)
        scores = (encoded * self.query(ends)[:, None]).sum(2) / WIDTH**0.5
        # An empty path of score zero takes a share, so that many paths say more than one, and none says nothing.
        shares = nn.functional.pad(scores.masked_fill(~paths.any(2), -torch.inf), (0, 1)).softmax(1)
        return (shares[:, :-1, None] * encoded).sum(1)


class RelationClassifier(nn.Module):
    """Each concept has a name and a context, which is a sentence that teaches it."""

    names: Tensor

    def __init__(self, transformer: Transformer, names: Sequence[Sentence], contexts: Sequence[Sentence]) -> None:
        super().__init__()
        self.contexts = contexts
        vectors = torch.stack([words.mean(0) for words in transformer(names)])
        self.register_buffer("names", nn.functional.layer_norm(vectors - vectors.mean(0), [transformer.width]))
        self.encoder = SentenceEncoder(transformer, contexts)
        self.from_name = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(transformer.width, WIDTH))
        self.from_context = nn.Linear(WIDTH, WIDTH)
        self.paths = PathAttention()
        self.classify = nn.Sequential(
            nn.Linear(5 * WIDTH, 2 * WIDTH), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(2 * WIDTH, UNRELATED + 1)
        )

    def forward(self, pairs: Tensor, paths: Tensor) -> Tensor:
        """For each pair of concept numbers, a logit for each of `RELATIONS` and then for none."""
        concepts, places = torch.unique(pairs.to(self.names.device), return_inverse=True)
        fused = self.encoder([self.contexts[concept] for concept in concepts.tolist()])[1]
        ends = (self.from_name(self.names[concepts]) + self.from_context(fused))[places]
        joined = self.paths(ends.flatten(1), paths.to(ends.device))
        return self.classify(torch.cat([ends.flatten(1), ends[:, 0] * ends[:, 1], fused[places].mean(1), joined], 1))
