"""Concepts' names as vectors of length one, whose product says how alike two names are."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Sequence

import numpy as np

from studypath.data.arrays import Floats
from studypath.progress import Progress, silent

Reader = Callable[[Sequence[str]], Floats]

ALIKE = 0.72
"""Names at least this alike are taken for one concept, reworded. A word and a pair that holds it are 0.71 alike."""
_WIDTH, _MOST_CHARACTERS, _FULL_WORD = 512, 200, 3
_SEPARATORS = re.compile(r"[\s\-_/,.:;'’()]+")


def plain(name: str) -> str:
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFKC", name[:_MOST_CHARACTERS]).casefold()).strip() or "?"


def by_spelling(names: Sequence[str]) -> Floats:
    """Hashed runs of characters, so that endings and the order of words matter little."""
    vectors = np.zeros((len(names), _WIDTH), np.float32)
    for vector, name in zip(vectors, names, strict=True):
        for word in plain(name).split():
            counts = np.bincount([zlib.crc32(run.encode()) % _WIDTH for run in _runs(word)], minlength=_WIDTH)
            # Words count alike, or "loss function" would be mostly "activation function". "of" counts for less.
            vector += counts * (min(len(word.encode()), _FULL_WORD) / np.linalg.norm(counts))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _runs(word: str) -> list[str]:
    """A wide character, as in Chinese, says as much as three letters."""
    if any(unicodedata.east_asian_width(character) == "W" for character in word):
        return [*word, *(word[start : start + 2] for start in range(len(word) - 1))]
    word = word.removesuffix("s") if len(word) > _FULL_WORD else word
    return [f" {word} "[start : start + 3] for start in range(len(word))]


def by_meaning(encoder: str, progress: Progress = silent) -> Reader:
    """A transformer's vectors, which also bring synonyms and translations together."""
    from studypath.graph.neural import require_extra

    require_extra()
    from studypath.graph.neural.sentence import Sentence
    from studypath.graph.neural.text import Transformer

    transformer, known = Transformer(encoder, progress=progress), dict[str, Floats]()

    def read(names: Sequence[str]) -> Floats:
        new = [text for text in dict.fromkeys(map(plain, names)) if text not in known]
        # With each character as a word, the mean takes in every token.
        sentences = [Sentence(text, [(place, place + 1) for place in range(len(text))]) for text in new]
        transformer.memorise(sentences, silent)
        for text, vectors in zip(new, transformer(sentences), strict=True):
            known[text] = vectors.mean(0).numpy(force=True)
        found = np.array([known[plain(name)] for name in names])
        return found / np.linalg.norm(found, axis=1, keepdims=True)

    return read
