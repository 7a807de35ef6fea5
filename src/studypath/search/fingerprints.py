"""Texts as 64-bit numbers, by which what is kept on disk is matched with the texts of the moment."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from studypath.data.arrays import Ints, kernel
from studypath.data.stored_lists import StoredList

Prints = NDArray[np.uint64]
_Made = TypeVar("_Made")

_SEED, _ODD, _HALF, _ONE = map(np.uint64, (0xCBF29CE484222325, 0x9E3779B97F4A7C15, 32, 1))
_TOP_SIX_BITS, _LOW_SIX_BITS, _SIX = map(np.uint64, (58, 63, 6))
_SPACE = np.uint64(ord(" "))


def fingerprints(texts: Sequence[str]) -> Prints:
    prints = np.empty(len(texts), np.uint64)
    _fingerprint(*_spelt(texts), prints)
    return prints


def once(work: Callable[[Any], _Made], column: Sequence[Any]) -> _Made:
    """`work(column)`. A stored column never changes and outlives edits to the others, so it keeps the result."""
    kept = vars(column).setdefault(__name__, {}) if isinstance(column, StoredList) else {}
    if work not in kept:
        kept[work] = work(column)
    return kept[work]


def signatures(texts: Sequence[str]) -> Prints:
    """Three rows of bit sets: each text's letters, pairs of letters and words. Like texts differ in few bits."""
    bits = np.empty((3, len(texts)), np.uint64)
    _sign(*_spelt(texts), bits)
    return bits


def places_of(wanted: Prints, among: Prints) -> Ints:
    """A place of each wanted one, or -1. Most stand where they stood, and only the others are sorted."""
    shared = min(len(wanted), len(among))
    places = np.arange(len(wanted))
    differing = np.flatnonzero(wanted[:shared] != among[:shared])
    moved, left = (np.append(differing, np.arange(shared, len(prints))) for prints in (wanted, among))
    places[moved] = -1
    if len(moved) and len(left):
        moved, left = moved[wanted[moved].argsort()], left[among[left].argsort()]
        found = left[among[left].searchsorted(wanted[moved]).clip(max=len(left) - 1)]
        places[moved] = np.where(among[found] == wanted[moved], found, -1)
    return places


def _spelt(texts: Sequence[str]) -> tuple[NDArray[np.uint32], Ints]:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.fromiter(map(len, texts), np.int64, len(texts))


@kernel
def _mixed(state: np.uint64, code: np.uint64) -> np.uint64:
    state = (state ^ code) * _ODD
    return state ^ (state >> _HALF)


@kernel
def _fingerprint(codes: NDArray[np.uint32], lengths: Ints, prints: Prints) -> None:
    end = 0
    for text in range(len(lengths)):
        state, end = _SEED, end + lengths[text]
        for place in range(end - lengths[text], end):
            state = _mixed(state, np.uint64(codes[place]))
        prints[text] = state


@kernel
def _sign(codes: NDArray[np.uint32], lengths: Ints, bits: Prints) -> None:
    end = 0
    for text in range(len(lengths)):
        letters = pairs = words = np.uint64(0)
        word, before, end = _SEED, _SEED, end + lengths[text]
        for place in range(end - lengths[text], end + 1):
            code = np.uint64(codes[place]) if place < end else _SPACE
            if code != _SPACE:
                letters |= _ONE << (code & _LOW_SIX_BITS)
                if before != _SEED:
                    pairs |= _ONE << (_mixed(before, code) >> _TOP_SIX_BITS)
                word, before = _mixed(word, code), _mixed(_SEED, code)
            elif word != _SEED:
                words |= _ONE << (word >> _TOP_SIX_BITS) | _ONE << (word & _LOW_SIX_BITS)
                words |= _ONE << (word >> _SIX & _LOW_SIX_BITS)
                word = _SEED
        bits[0, text], bits[1, text], bits[2, text] = letters, pairs, words
