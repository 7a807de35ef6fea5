"""Every melody of a catalogue, indexed by its runs of three intervals."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints, expand
from studypath.music.melody.alignment import fits
from studypath.music.melody.tunes import Tune, moves

_RUN = 3
_WIDEST = 13
_QUERY_NOTES = 64
_CELLS, _STRETCHES_A_MATCH = 400_000, 4
"""The work allowed for aligning. A short tune has few runs to vote with, but is cheap to try in many places."""
_BAND = 8
"""How far added and missing notes may shift a tune against the melody."""
_IN_TIME, _RHYTHM_SAY = 0.05, 6
_MOST_HITS = 400_000
_ACCOMPANIMENT = 0.25
"""What a query's other lines count for, beside its main tune."""
_INNER_PART = 0.98
"""Of two pieces that hold a tune, the one that has it as its main tune comes first."""


class Match(NamedTuple):
    resource: str
    score: float
    """1 where every interval and length agrees."""
    bar: int
    """Where the tune begins."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


@dataclass(frozen=True)
class MelodyIndex:
    """All lines lie end to end in `pitch`, `onset` and `bar`."""

    resources: list[str]
    owner: Ints
    """The resource of each line."""
    bounds: Ints
    pitch: Floats
    onset: Floats
    bar: Ints
    runs: Ints
    """Sorted."""
    places: Ints
    """The note at which each of `runs` begins."""

    @staticmethod
    def of(melodies: Mapping[str, Sequence[Mapping[str, Sequence[float]]]]) -> "MelodyIndex":
        """From the `MELODY` trait of each resource."""
        lines = [line for lines in melodies.values() for line in lines]
        kept = [moves(line["pitch"]) for line in lines]

        def joined(name: str, kind: type[np.number[Any]]) -> Any:
            parts = (np.array(line[name], kind)[flags] for line, flags in zip(lines, kept, strict=True))
            return np.concatenate([np.zeros(0, kind), *parts])

        owner = np.arange(len(melodies)).repeat(np.array(list(map(len, melodies.values())), int))
        bounds = np.cumsum([0, *(int(flags.sum()) for flags in kept)])
        pitch, onset, bar = joined("pitch", np.float32), joined("beat", np.float32), joined("bar", np.int32)
        runs = _runs(pitch)
        places = runs.argsort(kind="stable").astype(np.int32)
        return MelodyIndex(list(melodies), owner, bounds, pitch, onset, bar, runs[places], places)

    def search(self, tunes: Sequence[Tune], k: int = 10, allowed: Container[str] | None = None) -> list[Match]:
        """The pieces that hold the first 64 notes of these tunes, best first. The first tune counts most."""
        open_lines = None if allowed is None else np.array([id in allowed for id in self.resources], bool)[self.owner]
        weights = [1.0] + [_ACCOMPANIMENT] * (len(tunes) - 1)
        totals: dict[int, float] = {}
        bars: dict[int, int] = {}
        for tune, weight in zip(tunes, weights, strict=False):
            for resource, (share, bar) in self._best_fits(tune, k, open_lines).items():
                totals[resource] = totals.get(resource, 0) + share * weight / sum(weights)
                bars.setdefault(resource, bar)
        best = sorted(totals, key=lambda resource: (-totals[resource], resource))[:k]
        return [Match(self.resources[resource], round(totals[resource], 3), bars[resource]) for resource in best]

    def _best_fits(self, tune: Tune, k: int, open_lines: Flags | None) -> dict[int, tuple[float, int]]:
        pitch, onset = tune.pitch[:_QUERY_NOTES], tune.onset[:_QUERY_NOTES]
        affordable = _CELLS // (len(pitch) * (len(pitch) + 3 * _BAND))
        line, start = self._likely(Tune(pitch, onset), max(affordable, _STRETCHES_A_MATCH * k), open_lines)
        begin = np.maximum(start - _BAND, self.bounds[line])
        end = np.minimum(start + len(pitch) + 2 * _BAND, self.bounds[line + 1])
        shares, starts = fits(pitch, onset, self.pitch, self.onset, begin, end)
        shares[(line > 0) & (self.owner[line] == self.owner[line - 1])] *= _INNER_PART
        found: dict[int, tuple[float, int]] = {}
        for at in np.lexsort((starts, -shares)):
            if shares[at] > 0:
                found.setdefault(int(self.owner[line[at]]), (float(shares[at]), int(self.bar[starts[at]])))
        return found

    def _likely(self, tune: Tune, count: int, open_lines: Flags | None) -> tuple[Ints, Ints]:
        """The lines and notes at which the tune may start, by the votes of its runs.

        A run has more say if it is rare, and if its rhythm agrees too.
        """
        runs = _runs(tune.pitch)
        low, high = self.runs.searchsorted(runs), self.runs.searchsorted(runs, "right")
        rarest = (high - low).argsort()
        spare = rarest[1:][(high - low)[rarest].cumsum()[1:] > _MOST_HITS]
        high[spare] = low[spare]
        run, entry = expand(low, high)
        place = self.places[entry]
        line = self.bounds.searchsorted(place, "right") - 1
        if open_lines is not None:
            run, place, line = (column[open_lines[line]] for column in (run, place, line))
        # Adding the line keeps a start that lies before one line apart from the end of the line before.
        band = (place - run + _QUERY_NOTES * (line + 1)) // _BAND
        # A figure that a piece repeats many times votes once in each band.
        _, once = np.unique(band * _QUERY_NOTES + run, return_index=True)
        bands, first, of_hit = np.unique(band[once], return_index=True, return_inverse=True)
        run, place = run[once], place[once]
        in_time = np.abs(_rhythms(tune.onset, run) - _rhythms(self.onset, place)).max(0, initial=0) < _IN_TIME
        say = np.log1p(len(self.runs) / (high - low)[run]) + _RHYTHM_SAY * in_time
        votes = np.bincount(of_hit, say, len(bands)).astype(float)
        votes[:-1] += 0.5 * votes[1:] * (np.diff(bands) == 1)
        best = np.argsort(-votes, kind="stable")[:count]
        chosen = line[once[first[best]]]
        return chosen, bands[best] * _BAND - _QUERY_NOTES * (chosen + 1)


def _rhythms(onset: Floats, first: Ints) -> Floats:
    """How far through each run its inner notes come."""
    times = onset[first + np.arange(1, _RUN + 1)[:, None]] - onset[first]
    return times[:-1] / np.maximum(np.abs(times[-1]), 1e-6)


def _runs(pitch: Floats) -> Ints:
    """One number for the three intervals that follow each note."""
    steps = np.clip(np.rint(np.diff(pitch)), -_WIDEST, _WIDEST).astype(np.int16) + _WIDEST
    count = max(len(steps) - _RUN + 1, 0)
    runs = np.zeros(count, np.int16)
    for shift in range(_RUN):
        runs = runs * (2 * _WIDEST + 1) + steps[shift : shift + count]
    return runs
