"""One vector for a sentence, from whichever of its text, video and audio there are."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from studypath.graph.neural.senses import AudioEncoder, VideoEncoder
from studypath.graph.neural.sentence import Sentence
from studypath.graph.neural.text import TextEncoder, Transformer

WIDTH = 64
DROPOUT = 0.3
_MODALITIES, _HEADS = 3, 8


class Fusion(nn.Module):
    """Attention between every pair of modalities, then a gate for each."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(width, width) for _ in range(_MODALITIES))
        self.attention = nn.MultiheadAttention(width, _HEADS, batch_first=True)
        self.gates = nn.Linear(_MODALITIES * width, _MODALITIES * width)
        self.ungated = nn.Parameter(torch.tensor(0.5))
        self.norm = nn.LayerNorm(width)

    def forward(self, views: Tensor, present: Tensor) -> Tensor:
        """`views` is examples by modalities by width. One that is not `present` has no effect; one at least must be."""
        views = torch.stack([project(views[:, modality]) for modality, project in enumerate(self.projections)], 1)
        attended = self.attention(views, views, views, key_padding_mask=~present, need_weights=False)[0]
        views = (views + attended) * present[..., None]
        gates = self.gates(views.flatten(1)).sigmoid().view_as(views)
        return self.norm(((gates + self.ungated) * views).sum(1))


class SentenceEncoder(nn.Module):
    def __init__(self, transformer: Transformer, sentences: Sequence[Sentence]) -> None:
        super().__init__()
        self.text = TextEncoder(transformer, sentences, WIDTH)
        self.video, self.audio = VideoEncoder(WIDTH), AudioEncoder(WIDTH)
        self.fusion = Fusion(WIDTH)

    def forward(self, sentences: Sequence[Sentence]) -> tuple[list[Tensor], Tensor]:
        """The vectors of each sentence's words, and each sentence's fused vector."""
        words, text = self.text(sentences)
        frames, sounds = [each.frames for each in sentences], [each.sound for each in sentences]
        views = text, _encode(self.video, frames, text), _encode(self.audio, sounds, text)
        present = [[True, each.frames is not None, each.sound is not None] for each in sentences]
        return words, self.fusion(torch.stack(views, 1), torch.tensor(present, device=text.device))


def _encode(encoder: nn.Module, clips: Sequence[Tensor | None], like: Tensor) -> Tensor:
    vectors = torch.zeros_like(like)
    if present := {row: clip for row, clip in enumerate(clips) if clip is not None}:
        vectors[list(present)] = encoder(torch.stack(list(present.values())).to(like.device))
    return vectors
