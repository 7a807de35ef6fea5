"""The text encoder: a transformer, a bag of words and TF-IDF under one MLP."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from studypath.errors import StudypathError
from studypath.graph.neural.sentence import Sentence
from studypath.progress import Progress, silent
from studypath.training.batches import by_length
from studypath.training.trainer import best_device, device_of, mixed_precision

_VOCABULARY, _BAG_WIDTH = 5000, 32
_MOST_TOKENS, _BATCH = 256, 32


class Transformer(nn.Module):
    """A pretrained encoder that gives each word the vector of its first token. Only its top `tuned` layers learn."""

    def __init__(self, name: str, tuned: int = 0, progress: Progress = silent) -> None:
        from huggingface_hub import try_to_load_from_cache
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()  # type: ignore[no-untyped-call]
        super().__init__()
        try:
            if not Path(name).is_dir() and not try_to_load_from_cache(name, "config.json"):
                progress(f"Downloading the text encoder {name}, once", 0.0)
            self.model = AutoModel.from_pretrained(name, dtype=torch.float32).requires_grad_(False)
            self.tokenizer = AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise StudypathError(f"The text encoder {name} could not be loaded: {cause}") from error
        self.width: int = self.model.config.hidden_size
        self.frozen = not tuned
        if tuned:
            next(part for part in self.model.modules() if isinstance(part, nn.ModuleList))[-tuned:].requires_grad_()

    def forward(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        if not self.frozen:
            return self._read(sentences)
        if unread := [sentence for sentence in sentences if sentence.vectors is None]:
            self.model.eval()
            for sentence, vectors in zip(unread, self._read(unread), strict=True):
                sentence.vectors = vectors.half()
        return [sentence.vectors.float() for sentence in sentences if sentence.vectors is not None]

    def memorise(self, sentences: Sequence[Sentence], progress: Progress) -> None:
        """Has a frozen transformer read the sentences now, with little padding, so that training only looks them up."""
        self.to(best_device())
        batches = by_length([len(sentence.words) for sentence in sentences], _BATCH)
        for done, batch in enumerate(batches):
            progress("Encoding text", done / len(batches))
            self([sentences[number] for number in batch])

    def _read(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        device = device_of(self)
        texts = [sentence.text for sentence in sentences]
        tokens = self.tokenizer(
            texts, padding=True, truncation=True, max_length=_MOST_TOKENS, return_offsets_mapping=True
        )
        inputs = {name: torch.tensor(tokens[name], device=device) for name in ("input_ids", "attention_mask")}
        with mixed_precision(device):
            states = self.model(**inputs).last_hidden_state.float()
        vectors = []
        for sentence, row, offsets in zip(sentences, states, tokens["offset_mapping"], strict=True):
            reached = np.maximum.accumulate([end for _, end in offsets])
            first = reached.searchsorted([begin for begin, _ in sentence.words], "right")
            vectors.append(row[first.clip(max=reached.argmax())])
        return vectors


class TextEncoder(nn.Module):
    """`sentences` fix the vocabulary and the inverse document frequencies."""

    def __init__(self, transformer: Transformer, sentences: Sequence[Sentence], width: int) -> None:
        super().__init__()
        self.transformer = transformer
        spread = Counter(term for sentence in sentences for term in dict.fromkeys(sentence.terms))
        common = [(term, count) for term, count in spread.most_common(_VOCABULARY) if count > 1]
        self.number = {term: number for number, (term, _) in enumerate(common, 1)}
        self.rarity = torch.tensor([0.0] + [math.log(len(sentences) / count) for _, count in common])
        # A weighted sum of embeddings is a linear layer over the sparse vector of weights.
        self.counts, self.tfidf = (nn.EmbeddingBag(len(common) + 1, _BAG_WIDTH, mode="sum") for _ in range(2))
        for bag in self.counts, self.tfidf:
            nn.init.normal_(bag.weight, std=0.02)
        self.mlp = nn.Sequential(
            nn.Linear(transformer.width + 2 * _BAG_WIDTH, width), nn.ReLU(), nn.Linear(width, width)
        )

    def forward(self, sentences: Sequence[Sentence]) -> tuple[list[Tensor], Tensor]:
        """The vectors of each sentence's words, and one for each sentence."""
        words = self.transformer(sentences)
        numbers = [torch.tensor([self.number.get(term, 0) for term in sentence.terms]) for sentence in sentences]
        terms = pad_sequence(numbers, batch_first=True)
        terms, rarity = terms.to(device_of(self)), self.rarity[terms].to(device_of(self))
        pooled = torch.stack([vectors.mean(0) for vectors in words])
        bags = self.counts(terms, None, (terms > 0).float()), self.tfidf(terms, None, nn.functional.normalize(rarity))
        return words, self.mlp(torch.cat([pooled, *bags], 1))
