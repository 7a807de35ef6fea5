"""The BiLSTM-CRF that finds concepts in sentences."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from studypath.data.arrays import Ints
from studypath.graph.neural.crf import OUTSIDE, Crf, Span, spans_of
from studypath.graph.neural.fusion import DROPOUT, WIDTH, SentenceEncoder
from studypath.graph.neural.sentence import Sentence
from studypath.graph.neural.text import Transformer
from studypath.progress import Progress, silent
from studypath.training.batches import by_length
from studypath.training.trainer import Schedule, train

_HIDDEN = 128
_TRAINING_BATCH, _TAGGING_BATCH = 16, 64
_TRANSFORMER_RATE, _TRANSITION_RATE = 1e-4, 1e-2


class Labelled(NamedTuple):
    sentence: Sentence
    spans: Sequence[Span]
    """Of spans that overlap, the longest is learned."""
    unknown: Collection[int] = ()
    """Words outside the spans that may yet be part of one."""


class Tagger(nn.Module):
    def __init__(self, transformer: Transformer, sentences: Sequence[Sentence], kinds: int) -> None:
        super().__init__()
        self.encoder = SentenceEncoder(transformer, sentences)
        self.norm = nn.LayerNorm(transformer.width)
        self.gate = nn.Linear(transformer.width + WIDTH, WIDTH)
        self.dropout = nn.Dropout(DROPOUT)
        self.lstm = nn.LSTM(transformer.width + WIDTH, _HIDDEN, batch_first=True, bidirectional=True)
        self.crf = Crf(kinds)
        self.emit = nn.Linear(2 * _HIDDEN, self.crf.size)

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """The CRF's emissions and mask."""
        vectors, fused = self.encoder(sentences)
        words = self.norm(pad_sequence(vectors, batch_first=True))
        fused = fused[:, None].expand(-1, words.shape[1], -1)
        gated = self.gate(torch.cat([words, fused], 2)).sigmoid() * fused
        lengths = torch.tensor([len(sentence.words) for sentence in sentences])
        packed = pack_padded_sequence(self.dropout(torch.cat([words, gated], 2)), lengths, True, enforce_sorted=False)
        states = pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]
        return self.emit(states), (torch.arange(words.shape[1]) < lengths[:, None]).to(states.device)

    def fit(
        self,
        training: Sequence[Labelled],
        validation: Sequence[Labelled],
        schedule: Schedule,
        progress: Progress = silent,
    ) -> list[float]:
        """Returns each epoch's F1 on `validation`."""
        allowed = [self._allowed_tags(example) for example in training]
        lengths = [len(tags) for tags in allowed]

        def loss(batch: Ints) -> Tensor:
            emissions, mask = self([training[number].sentence for number in batch])
            tags = pad_sequence([allowed[number] for number in batch], batch_first=True).to(mask.device)
            return -self.crf.log_probability(emissions, mask, tags).mean()

        rates = {self.encoder.text.transformer: _TRANSFORMER_RATE, self.crf: _TRANSITION_RATE}
        return train(
            self, lambda random: by_length(lengths, _TRAINING_BATCH, random), loss, lambda: self.f1(validation),
            schedule, progress, rates,
        )  # fmt: skip

    @torch.no_grad()
    def tag(self, sentences: Sequence[Sentence]) -> list[dict[Span, float]]:
        """The spans of each sentence's likeliest tagging, with their probabilities."""
        self.eval()
        tagged: list[dict[Span, float]] = [{} for _ in sentences]
        for batch in by_length([len(sentence.words) for sentence in sentences], _TAGGING_BATCH):
            emissions, mask = self([sentences[number] for number in batch])
            found = [
                (row, span) for row, tags in enumerate(self.crf.decode(emissions, mask)) for span in spans_of(tags)
            ]
            rows = [row for row, _ in found]
            chances = self.crf.span_probability(emissions[rows], mask[rows], [span for _, span in found])
            for (row, span), chance in zip(found, chances.tolist(), strict=True):
                tagged[batch[row]][span] = chance
        return tagged

    def f1(self, examples: Sequence[Labelled], least: float = 0.0) -> float:
        """Over exact spans and kinds, counting those that are found with a probability of `least` or more."""
        right = total = 0
        for example, tagged in zip(examples, self.tag([example.sentence for example in examples]), strict=True):
            found = {span for span, chance in tagged.items() if chance >= least}
            right += len(found.intersection(example.spans))
            total += len(found) + len(example.spans)
        return 2 * right / max(total, 1)

    def _allowed_tags(self, example: Labelled) -> Tensor:
        tags = [OUTSIDE] * len(example.sentence.words)
        for span in sorted(example.spans, key=lambda span: span.begin - span.end):
            if not any(tags[span.begin : span.end]):
                tags[span.begin : span.end] = span.tags
        allowed = torch.eye(self.crf.size, dtype=torch.bool)[tags]
        allowed[list(example.unknown)] = True
        return allowed
