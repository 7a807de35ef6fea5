"""Finds ids inside texts and files, any number of them in one pass."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from studypath.store.forgetting import NOBODY

SHORTEST_ID = 6
"""A shorter one turns up by chance in too many texts."""

_BLOCK = 8 * 2**20


class Mentions:
    """An id is mentioned in any case, escaped or not, unless its digits or letters run on: `user12` in `user123`."""

    def __init__(self, ids: Iterable[str]) -> None:
        long = [id for id in ids if len(id) >= SHORTEST_ID]
        self._forms = sorted({form for id in long for form in (id, quote(id, safe=""), json.dumps(id)[1:-1])})

    def __bool__(self) -> bool:
        return bool(self._forms)

    def places(self, texts: Sequence[str | None]) -> list[int]:
        """Of the texts that mention any."""
        return _places(texts, self._forms)

    def in_file(self, path: Path, run_on: bool = False) -> bool:
        """With `run_on`, whatever stands before and after the id."""
        # Latin-1 makes each byte a character, so any file can be searched as text.
        forms = [form.encode().decode("latin-1") for form in self._forms]
        overlap, tail = max(map(len, forms), default=0) + 1, ""
        with path.open("rb") as file:
            for block in iter(partial(file.read, _BLOCK), b"") if forms else ():
                text = tail + block.decode("latin-1")
                if len(_candidates([text], forms)[0]) if run_on else _places([text], forms):
                    return True
                tail = text[-overlap:]
        return False

    def redacted(self, value: Any) -> Any:
        """A text, or whatever JSON can hold, without the ids."""
        if isinstance(value, dict):
            return {self.redacted(key): self.redacted(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.redacted, value))
        if isinstance(value, str) and len(found := _candidates([value], self._forms)[0]):
            return _pattern(found).sub(NOBODY, value)
        return value


def _candidates(texts: Sequence[str | None], forms: list[str]) -> pl.Series:
    return pl.Series(texts, dtype=pl.String).str.extract_many(forms, ascii_case_insensitive=True, overlapping=True)


def _places(texts: Sequence[str | None], forms: list[str]) -> list[int]:
    found = _candidates(texts, forms)
    return [place for place in (found.list.len() > 0).arg_true() if _pattern(found[place]).search(texts[place] or "")]


def _pattern(forms: Iterable[str]) -> re.Pattern[str]:
    def apart(look: str, end: str) -> str:
        return f"(?{look}![0-9])" if end.isdigit() else f"(?{look}![a-z])" if end.isalpha() else ""

    longest_first = sorted(set(forms), key=len, reverse=True)
    choices = (apart("<", form[0]) + re.escape(form) + apart("", form[-1]) for form in longest_first)
    return re.compile("|".join(choices), re.IGNORECASE | re.ASCII)
