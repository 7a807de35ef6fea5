"""A linear-chain conditional random field over begin, inside and outside tags."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

OUTSIDE = 0
"""Kind k begins with the tag 2k + 1 and continues with 2k + 2."""

_IMPOSSIBLE = -1e4


class Span(NamedTuple):
    """The words `begin` up to, but not including, `end`."""

    begin: int
    end: int
    kind: int = 0

    @property
    def tags(self) -> list[int]:
        return [2 * self.kind + 1] + [2 * self.kind + 2] * (self.end - self.begin - 1)


def spans_of(tags: Sequence[int]) -> list[Span]:
    spans: list[Span] = []
    for place, tag in enumerate(tags):
        if tag % 2:
            spans.append(Span(place, place + 1, tag // 2))
        elif tag != OUTSIDE:
            spans[-1] = spans[-1]._replace(end=place + 1)
    return spans


class Crf(nn.Module):
    """Emissions are sequences by words by tags, and `mask` flags the words that are not padding."""

    barred: Tensor

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.size = 2 * kinds + 1
        self.transitions = nn.Parameter(torch.zeros(self.size, self.size))
        before, after = torch.arange(self.size)[:, None], torch.arange(self.size)
        continues = (after % 2 == 0) & (after != OUTSIDE)
        self.register_buffer("barred", continues & (before != after) & (before != after - 1))

    @property
    def moves(self) -> Tensor:
        """The score from each tag to the next. A sequence starts as if after an outside tag."""
        return self.transitions.masked_fill(self.barred, _IMPOSSIBLE)

    def log_probability(self, emissions: Tensor, mask: Tensor, allowed: Tensor) -> Tensor:
        """Of all the taggings that keep to the `allowed` tags, so that a word's label may be left unknown."""
        both = torch.stack([emissions.masked_fill(~allowed, _IMPOSSIBLE), emissions])
        moves = self.moves
        totals = moves[OUTSIDE] + both[:, :, 0]
        for place, scores in enumerate(both.unbind(2)[1:], 1):
            totals = torch.where(mask[:, place, None], (totals[..., None] + moves).logsumexp(-2) + scores, totals)
        kept, everything = totals.logsumexp(-1)
        return kept - everything

    def span_probability(self, emissions: Tensor, mask: Tensor, spans: Sequence[Span]) -> Tensor:
        """That each sequence holds exactly its span, whatever its other words are."""
        allowed = torch.ones(emissions.shape, dtype=torch.bool)
        for row, span in enumerate(spans):
            allowed[row, span.begin : span.end] = torch.eye(self.size, dtype=torch.bool)[span.tags]
            allowed[row, span.end : span.end + 1, 2 * span.kind + 2] = False
        return self.log_probability(emissions, mask, allowed.to(emissions.device)).exp()

    def decode(self, emissions: Tensor, mask: Tensor) -> list[list[int]]:
        """The likeliest tags, by Viterbi's algorithm."""
        moves, stay = self.moves, torch.arange(self.size, device=emissions.device)
        best = moves[OUTSIDE] + emissions[:, 0]
        pointers = []
        for place in range(1, emissions.shape[1]):
            scores, before = (best[..., None] + moves).max(1)
            best = torch.where(mask[:, place, None], scores + emissions[:, place], best)
            pointers.append(torch.where(mask[:, place, None], before, stay))
        path = [best.argmax(1, keepdim=True)]
        for before in reversed(pointers):
            path.append(before.gather(1, path[-1]))
        rows = torch.cat(path[::-1], 1).tolist()
        return [tags[:length] for tags, length in zip(rows, mask.sum(1).tolist(), strict=True)]
