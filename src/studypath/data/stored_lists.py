"""Long lists in a stored model, read an item at a time. One answer names a few of a million ids."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SINGLE_READS = 0.05
"""Once this share of a list's items have been read one by one, decoding it whole is the cheaper way on."""


def encoded(values: Sequence[Any]) -> dict[str, NDArray[Any]]:
    """The list as JSON, with where each item ends; and for distinct texts, each one's checksum above its place."""
    items = list(map(json.JSONEncoder().encode, values))
    ends = (np.fromiter(map(len, items), np.int64, len(items)) + 1).cumsum()
    arrays = {"list": np.frombuffer(f"[{','.join(items)}]".encode(), np.uint8), "ends": ends}
    if all(isinstance(value, str) for value in values) and len(set(items)) == len(items):
        checksums = np.fromiter(map(_checksum, values), np.int64, len(items))
        arrays["places"] = np.sort(checksums | np.arange(len(items)))
    return arrays


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass")) >> 1 << 32


class StoredList(Sequence[Any]):
    """Over the arrays that `encoded` gives."""

    def __init__(self, text: NDArray[np.uint8], ends: NDArray[np.int64], places: NDArray[np.int64] | None) -> None:
        self._text, self._ends, self.places = text, ends, places
        self._reads_left = _SINGLE_READS * len(ends)

    @cached_property
    def whole(self) -> list[Any]:
        self._reads_left = 0
        return list(json.loads(self._text.tobytes()))

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, place: Any) -> Any:
        if self._reads_left <= 0 or isinstance(place, slice):
            return self.whole[place]
        self._reads_left -= 1
        place = range(len(self))[place]
        return json.loads(self._text[self._ends[place - 1] + 1 if place else 1 : self._ends[place]].tobytes())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.whole)

    def __contains__(self, value: object) -> bool:
        return value in self.whole

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | StoredList) and self.whole == list(other)

    def __add__(self, other: Sequence[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Sequence[Any]) -> list[Any]:
        return [*other, *self]


class _StoredIndex(Mapping[str, int]):
    def __init__(self, texts: StoredList, places: NDArray[np.int64]) -> None:
        self._texts, self._places = texts, places
        self._reads_left = _SINGLE_READS * len(texts)

    @cached_property
    def whole(self) -> dict[str, int]:
        self._reads_left = 0
        return _numbered(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def get(self, text: Any, default: Any = None, /) -> Any:
        if self._reads_left <= 0:
            return self.whole.get(text, default)
        if not isinstance(text, str):
            return default
        self._reads_left -= 1
        checksum = _checksum(text)
        first, last = self._places.searchsorted([checksum, checksum | 0xFFFFFFFF]).tolist()
        places = (place - checksum for place in self._places[first:last].tolist())
        return next((place for place in places if self._texts[place] == text), default)

    def __contains__(self, text: object) -> bool:
        return self.get(text) is not None

    def __getitem__(self, text: str) -> int:
        if (place := self.get(text)) is None:
            raise KeyError(text)
        return int(place)


def index_of(texts: Sequence[str]) -> Mapping[str, int]:
    """The place of each of some distinct texts."""
    if isinstance(texts, StoredList) and texts.places is not None:
        return _StoredIndex(texts, texts.places)
    return _numbered(texts)


def _numbered(texts: Sequence[str]) -> dict[str, int]:
    return dict(zip(texts, range(len(texts)), strict=True))


def extended(index: Mapping[str, int], texts: Sequence[str]) -> tuple[Mapping[str, int], NDArray[np.int32]]:
    """The index with those texts that it lacks numbered on from its end, and the number of each text.

    If it lacks none, it is not copied.
    """
    numbers = np.fromiter(map(index.get, texts, repeat(-1)), np.int32, len(texts))
    if not (new := numbers < 0).any():
        return index, numbers
    longer = dict(index.whole if isinstance(index, _StoredIndex) else index)
    numbers[new] = [longer.setdefault(text, len(longer)) for text in compress(texts, new.tolist())]
    return longer, numbers
