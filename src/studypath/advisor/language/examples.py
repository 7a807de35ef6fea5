"""What a sentence may mean, by its likeness to example sentences: ridge regression on their words and cues."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np

from studypath.advisor.language.phrases import table
from studypath.advisor.language.pieces import LEFT_OVER, phrases_in, words_in
from studypath.search.text.words import stems_of

BLANK = "@"
_RIDGE = 0.3


class Examples:
    def __init__(self, by_meaning: dict[str, str]) -> None:
        from scipy.sparse import csr_array

        self._meanings = list(by_meaning)
        groups = [re.split(r"[|\n]", texts) for texts in by_meaning.values()]
        rows = [_features(text) for texts in groups for text in texts]
        answers = np.eye(len(groups)).repeat([len(texts) for texts in groups], 0)
        counts = Counter(feature for row in rows for feature in row)
        self._columns = {feature: column for column, feature in enumerate(counts)}
        # The last column stands for every feature that no example has.
        self._rarity = np.log((len(rows) + 1) / np.array([*counts.values(), 1]))
        columns, values = zip(*map(self._vector, rows), strict=True)
        layout = np.concatenate(values), np.concatenate(columns), np.cumsum([0, *map(len, rows)])
        vectors = csr_array(layout, shape=(len(rows), len(self._rarity)))
        likeness = (vectors @ vectors.T).toarray() + _RIDGE * np.eye(len(rows))
        self._weights = vectors.T @ np.linalg.solve(likeness, answers)

    def scores(self, text: str) -> dict[str, float]:
        """Near 1 for the meaning of an example, and near 0 for all meanings if the words are strange."""
        columns, values = self._vector(_features(text))
        return dict(zip(self._meanings, (values @ self._weights[columns]).tolist(), strict=True))

    def _vector(self, features: list[str]) -> tuple[list[int], np.ndarray]:
        columns = [self._columns.get(feature, -1) for feature in features]
        values = self._rarity[columns]
        return columns, values / np.linalg.norm(values)


@cache
def examples(section: str) -> Examples:
    return Examples(table("examples")[section])


def _features(text: str) -> list[str]:
    """Words and cues, alone and in pairs. Cues carry what is learned over to synonyms and to the other language."""
    words = stems_of([word.value for word in words_in(text)])
    pieces = [one for one in phrases_in(text) if one.cue != "filler" or one.value == BLANK]
    cues = [f"{one.cue}:{one.value}" for one in pieces if one.cue != LEFT_OVER]
    pairs = (" ".join(pair) for row in (words, cues) for pair in pairwise(["^", *row, "$"]))
    negated = any(one.cue == "not" or one.value == "negating" for one in pieces)
    return list(dict.fromkeys([*words, *cues, *pairs, *(f"{negated} {one.cue}:{one.value}" for one in pieces)]))
