"""Keys and modes, and their estimate from how long each pitch class sounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MAJOR, MINOR = "major", "minor"

_Profile = tuple[float, tuple[tuple[str, dict[int, float]], ...]]

_MODES = {
    # Semitones from the tonic up to the major key of the same signature, and the log of how common the mode is.
    MAJOR: (0, 0.0),
    MINOR: (3, 0.0),
    "dorian": (10, -1.0),
    "mixolydian": (5, -1.0),
    "phrygian": (8, -2.0),
}
_MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_TONIC, _FIFTH, _THIRD, _IN_SCALE = 2.0, 1.9, 1.4, 1.0
"""How long each degree tends to sound."""
_IN_SCORES: _Profile = (
    0.02,
    ((MAJOR, {}), (MINOR, {}), (MINOR, {11: 0.8}), ("dorian", {8: 0.3}), ("mixolydian", {11: 0.2}), ("phrygian", {})),
)
"""The same for notes outside the scale; then each form of each mode, with its usual accidentals."""
_IN_SOUND: _Profile = 0.05, ((MAJOR, {}), (MINOR, {11: 0.3}))
_NOTES_WORTH = 30
"""Notes repeat each other, so a whole piece counts as this many independent ones."""
_ENDS_ON_TONIC, _AS_SIGNED = 1.5, 3.0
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
    def name(self) -> str:
        sharps, letter = divmod(self.fifths + (1 - 7 * _MODES[self.mode][0]) % 12, 7)
        accidental = "-sharp" if sharps > 0 else "-flat" if sharps < 0 else ""
        return f"{'FCGDAEB'[letter]}{accidental} {self.mode}"

    @property
    def scale(self) -> set[int]:
        """A minor key has both of its sevenths."""
        degrees = *_degrees(self.mode), *([11] if self.mode == MINOR else [])
        return {int(degree + self.tonic) % 12 for degree in degrees}


def estimate_key(chroma: Sequence[float], final: int | None = None, signature: int | None = None) -> Key:
    """The likeliest key, given twelve shares from C upwards, the last bass note, and the written signature.

    A mode differs from its neighbours by little more than where it ends, so without `final` it is major or minor.
    """
    # A recording's chroma has a floor of noise.
    shares = np.asarray(chroma, float) - min(chroma)
    shares /= shares.sum() or 1
    outside, forms = _IN_SOUND if final is None else _IN_SCORES
    turned = np.array([np.roll(shares, -tonic) for tonic in range(12)])
    odds: dict[tuple[int, str], float] = {}
    for mode, accidentals in forms:
        for tonic, fit in enumerate(_NOTES_WORTH * turned @ _log_shares(mode, outside, accidentals)):
            odds[tonic, mode] = max(odds.get((tonic, mode), -np.inf), fit + _prior(tonic, mode, final, signature))
    tonic, mode = max(odds, key=odds.__getitem__)
    fifths = _fifths(tonic, mode)
    key = Key(tonic, mode, signature if signature is not None and (signature - fifths) % 12 == 0 else fifths)
    in_scale = sum(chroma[step] for step in key.scale) / (sum(chroma) or 1) if final is not None else 1
    confidence = (1 if in_scale >= _ATONAL else in_scale / 2) / sum(
        np.exp(one - odds[tonic, mode]) for one in odds.values()
    )
    return key._replace(confidence=round(min(float(confidence), 0.99), 2))


def _prior(tonic: int, mode: str, final: int | None, signature: int | None) -> float:
    ends = final is not None and final % 12 == tonic
    signed = signature is not None and (signature - _fifths(tonic, mode)) % 12 == 0
    return _MODES[mode][1] + _ENDS_ON_TONIC * ends + _AS_SIGNED * signed


def _degrees(mode: str) -> np.ndarray:
    return np.sort((_MAJOR_SCALE + _MODES[mode][0]) % 12)


def _log_shares(mode: str, outside: float, accidentals: dict[int, float]) -> np.ndarray:
    shares = np.array([accidentals.get(degree, outside) for degree in range(12)])
    shares[_degrees(mode)] = _TONIC, _IN_SCALE, _THIRD, _IN_SCALE, _FIFTH, _IN_SCALE, _IN_SCALE
    return np.log(shares / shares.sum())


def _fifths(tonic: int, mode: str) -> int:
    """From six flats to five sharps."""
    return (7 * (tonic + _MODES[mode][0]) + 6) % 12 - 6
