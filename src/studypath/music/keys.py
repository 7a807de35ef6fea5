"""Keys and modes, and their estimate from how long each pitch class sounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MAJOR, MINOR = "major", "minor"

_MODES = {
    # Semitones from the tonic up to the major key of the same signature, and the log of how common the mode is.
    MAJOR: (0, 0.0),
    MINOR: (3, 0.0),
    "dorian": (10, -1.0),
    "mixolydian": (5, -1.0),
    "phrygian": (8, -2.0),
}
_MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_TONIC, _FIFTH, _THIRD, _IN_SCALE, _LEADING, _OUTSIDE = 2.0, 1.9, 1.4, 1.0, 0.3, 0.05
"""How long each degree tends to sound."""
_NOTES_WORTH = 30
"""Notes repeat each other, so a whole piece counts as this many independent ones."""
_ENDS_ON_TONIC, _AS_SIGNED = 3.0, 3.0
_ATONAL = 0.8
"""Music with less than this share of its notes in the scale is hardly in any one key."""


class Key(NamedTuple):
    tonic: int
    """A pitch class, with C as 0."""
    mode: str
    fifths: int
    """The key's signature: sharps if positive, flats if negative."""
    confidence: float = 1.0

    @property
    def minor(self) -> bool:
        return self.mode not in (MAJOR, "mixolydian")

    @property
    def name(self) -> str:
        sharps, letter = divmod(self.fifths + (1 - 7 * _MODES[self.mode][0]) % 12, 7)
        accidental = "-sharp" if sharps > 0 else "-flat" if sharps < 0 else ""
        return f"{'FCGDAEB'[letter]}{accidental} {self.mode}"

    @property
    def scale(self) -> set[int]:
        """A minor key has both of its sevenths."""
        return {int(degree + self.tonic) % 12 for degree in np.flatnonzero(_shares(self.mode) > _OUTSIDE)}


def estimate_key(chroma: Sequence[float], final: int | None = None, signature: int | None = None) -> Key:
    """The likeliest key, given twelve shares from C upwards, the last bass note, and the written signature.

    A mode differs from its neighbours by little more than where it ends, so without `final` it is major or minor.
    """
    # A recording's chroma has a floor of noise.
    shares = np.asarray(chroma, float) - min(chroma)
    shares /= shares.sum() or 1
    keys = [(tonic, mode) for mode in ((MAJOR, MINOR) if final is None else _MODES) for tonic in range(12)]
    odds = np.array([_log_odds(shares, tonic, mode, final, signature) for tonic, mode in keys])
    tonic, mode = keys[odds.argmax()]
    fifths = _fifths(tonic, mode)
    key = Key(tonic, mode, signature if signature is not None and (signature - fifths) % 12 == 0 else fifths)
    in_scale = sum(chroma[step] for step in key.scale) / (sum(chroma) or 1) if final is not None else 1
    confidence = 1 / np.exp(odds - odds.max()).sum() * (1 if in_scale >= _ATONAL else in_scale / 2)
    return key._replace(confidence=round(min(float(confidence), 0.99), 2))


def _log_odds(shares: np.ndarray, tonic: int, mode: str, final: int | None, signature: int | None) -> float:
    expected = _shares(mode)
    odds = _NOTES_WORTH * float(np.roll(shares, -tonic) @ np.log(expected / expected.sum())) + _MODES[mode][1]
    odds += _ENDS_ON_TONIC * (final is not None and final % 12 == tonic)
    return odds + _AS_SIGNED * (signature is not None and (signature - _fifths(tonic, mode)) % 12 == 0)


def _shares(mode: str) -> np.ndarray:
    shares = np.full(12, _OUTSIDE)
    scale = np.sort((_MAJOR_SCALE + _MODES[mode][0]) % 12)
    shares[11] = _LEADING if mode == MINOR else _OUTSIDE
    shares[scale] = _IN_SCALE
    shares[scale[[0, 2, 4]]] = _TONIC, _THIRD, _FIFTH
    return shares


def _fifths(tonic: int, mode: str) -> int:
    """From six flats to five sharps."""
    return (7 * (tonic + _MODES[mode][0]) + 6) % 12 - 6
