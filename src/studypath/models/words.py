"""Text to terms, in any language and with no dictionary."""

import re
import unicodedata

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, in which spaces do not mark off words."""
_MARKS = "\u0590-\u05c7\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
"""Vowel signs of Hebrew, Arabic and the Indic scripts, which `\\w` takes for the end of a word."""
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+[+#]*)")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|&\w+;")
_STEM = 6
"""Cutting words to a common length joins most inflections, whatever the language."""


def terms(text: str) -> list[str]:
    """Word stems, and pairs of neighbouring characters where the script has no spaces."""
    found: list[str] = []
    for run, word in _RUN.findall(unicodedata.normalize("NFKC", _TAG.sub(" ", text)).casefold()):
        if word:
            found.append(word[:_STEM] if len(word) > _STEM or len(word) < 4 else word.removesuffix("s"))
        else:
            found += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
    return found
