"""Text that an atomic file cannot hold as it is. It travels percent-encoded behind a prefix that nothing else uses."""

import re
from urllib.parse import quote, unquote

import polars as pl

_PREFIX = "studypath:"
_RESERVED = [
    *("[PAD]", "[UI-Relation]", "\\N", "NULL", "null", "None", "NA", "<NA>", "N/A", "n/a", "#NA", "#N/A", "#N/A N/A"),
    *("NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
]
"""RecBole's own tokens, and what pandas or our readers take for no value."""
_BREAKING = "\x00-\x1f\x7f-\xa0\u2028\u2029\ufeff"


def escaped(text: pl.Series, in_sequence: bool = False) -> pl.Series:
    marks = rf"{_BREAKING}\s,;|" if in_sequence else _BREAKING
    awkward = text.is_in(_RESERVED) | text.str.contains(rf'[{marks}]|^["\s]|\s$|^{_PREFIX}')
    encoded = re.compile(rf"[%{marks}]|\s\Z")
    spelled = text.filter(awkward).unique()
    return text.replace({one: _PREFIX + encoded.sub(lambda found: quote(found[0]), one) for one in spelled})


def plain(token: str) -> str:
    return unquote(token.removeprefix(_PREFIX)) if token.startswith(_PREFIX) else token


def unescaped(text: pl.Series) -> pl.Series:
    return text.replace({one: plain(one) for one in text.filter(text.str.starts_with(_PREFIX)).unique()})
