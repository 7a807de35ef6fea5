"""What the ranker sees of a history and its candidates."""

from collections.abc import Container, Iterable
from functools import lru_cache
from typing import cast

import numpy as np

from studypath.data.arrays import Flags, Floats, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.histories import RECENT, WHOLE, Histories
from studypath.data.sparse import Sparse
from studypath.engine.blend import Blend
from studypath.models.base import TableScorer
from studypath.models.listing import ListingScorer
from studypath.models.neighbours import NeighbourScorer

_FLOOR = 1e-3
_UNKNOWN = -1.0


def log_odds(blended: Floats) -> Floats:
    """The blend on the ranker's scale: its logarithm, but defined and rising through zero and below."""
    return np.arcsinh(blended * np.float32(1 / _FLOOR))


def features(
    blend: Blend, catalogue: Catalogue, histories: Histories, candidates: Ints, blended: Floats,
    as_new: Flags | None = None, groups: Container[str] | None = None,
) -> dict[str, Floats]:  # fmt: skip
    """Arrays that broadcast to the shape of `candidates`, named `scorer` or `scorer.detail`. None holds NaN.

    With `groups`, which `groups_of` gives, the features of other groups may be left out.
    """

    def wanted(group: str) -> bool:
        return groups is None or group in groups

    found = {"blend": blended}
    used = None if as_new is None else ~as_new[candidates]
    for name, scorer in blend.scorers.items():
        if used is not None and scorer.uses_activity and not used.any():
            continue
        own = {name: scorer.scores_at(histories, candidates)} if wanted(name) else {}
        if wanted(f"{name}."):
            own |= {f"{name}.{detail}": values for detail, values in scorer.features(histories, candidates).items()}
        if used is not None and scorer.uses_activity:
            own = {key: values * used for key, values in own.items()}
        found |= own
    if wanted("borrowed."):
        found |= _borrowed(blend, histories, candidates)
    if wanted("history."):
        found |= _of_history(histories, blend)
    if wanted("resource."):
        found |= _of_resources(catalogue, histories, candidates)
    return found


def groups_of(names: Iterable[str]) -> frozenset[str]:
    """Features that are worked out together: `scorer` for a score, and `scorer.` for its details."""
    return frozenset("".join(name.partition(".")[:2]) for name in names)


def as_matrix(found: dict[str, Floats], names: list[str], shape: tuple[int, ...]) -> Floats:
    """Features by histories by candidates. A feature that is absent is zero."""
    matrix = np.empty((len(names), *shape), np.float32)
    for row, name in enumerate(names):
        matrix[row] = found.get(name, 0)
    return matrix


def _borrowed(blend: Blend, histories: Histories, candidates: Ints) -> dict[str, Floats]:
    """The history's pull on what resembles each candidate. The candidate's own activity plays no part."""
    if blend.lookalikes is None:
        return {}
    tables = {name: cast(TableScorer, blend.scorers[name]).table for name in ("linear", "text", "graph")}
    cosines = cast(NeighbourScorer, blend.scorers["neighbours"]).cosines
    around = cast(ListingScorer, blend.scorers["listing"]).around
    whole = histories.weights(WHOLE)
    return {
        "borrowed.itself": whole.similarity_at(_identity(whole.width), blend.lookalikes, candidates),
        "borrowed.next": histories.weights(RECENT).similarity_at(tables["linear"], blend.lookalikes, candidates),
        "borrowed.lookalikes": whole.similarity_at(cosines, blend.lookalikes, candidates),
        "borrowed.text": whole.similarity_at(cosines, tables["text"], candidates),
        "borrowed.graph": whole.similarity_at(cosines, tables["graph"], candidates),
        "borrowed.listing": whole.similarity_at(cosines, around, candidates),
    }


@lru_cache(1)
def _identity(size: int) -> Sparse:
    return Sparse.identity(size)


def _of_history(histories: Histories, blend: Blend) -> dict[str, Floats]:
    steps = histories.steps
    now = histories.latest_time
    found = {
        "length": histories.lengths.astype(np.float32),
        "strength": histories.at_lag(steps.strength, 0, 0),
        "progress": np.fmax(histories.at_lag(steps.progress, 0, np.nan), _UNKNOWN),
        "first": histories.at_lag(steps.first, 0, _UNKNOWN),
        "gap": np.fmax(now - histories.at_lag(steps.time, 1, np.nan), _UNKNOWN),
        "pace": np.fmax(now - histories.at_lag(steps.time, 4, np.nan), _UNKNOWN),
    }
    columns = {f"history.{name}": values[:, None] for name, values in found.items()}
    last = np.maximum(histories.last, 0)[:, None]
    columns["history.popularity"] = blend.scorers["popularity"].scores_at(histories, last)
    # Whether the learner came to the last resource by the usual route says whether they will keep to it.
    earlier = histories.prefixes(np.arange(len(histories)), np.maximum(histories.end - 1, histories.begin))
    for name in ("syllabus", "listing"):
        columns[f"history.{name}"] = blend.scorers[name].scores_at(earlier, last)
    return columns


def _of_resources(catalogue: Catalogue, histories: Histories, candidates: Ints) -> dict[str, Floats]:
    last = histories.last[:, None]
    kind, level = catalogue.kind_codes[candidates], catalogue.level_codes[candidates]
    found = {
        "kind": kind,
        "last_kind": catalogue.kind_codes[last],
        "level": level,
        "same_level": (level == catalogue.level_codes[last]) & (level > 0),
        "duration": np.fmax(catalogue.duration[candidates], _UNKNOWN),
    }
    return {f"resource.{name}": values.astype(np.float32) for name, values in found.items()}
