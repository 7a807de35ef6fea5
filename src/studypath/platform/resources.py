"""The catalogue, as one caller may see it."""

from dataclasses import dataclass

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.vocabulary import canonical_kind
from studypath.data.withholding import public_description
from studypath.store import Store
from studypath.store.catalogue import find_resources


@dataclass(frozen=True)
class ResourceSummary:
    resource: str
    title: str | None
    kind: str
    url: str | None
    level: str | None
    tags: list[str]
    duration: float | None
    visible: bool


@dataclass(frozen=True)
class ResourceDetails(ResourceSummary):
    description: str | None
    opens: float | None
    closes: float | None
    part_of: list[str]


def matching(
    catalogue: Catalogue, visible: Flags, kind: str | None, tag: str | None, part_of: str | None, title: str | None
) -> list[int]:
    """The numbers of the visible resources that pass every filter, in the catalogue's order."""
    found = np.flatnonzero(visible & catalogue.of_kinds([canonical_kind(kind)]) if kind else visible)
    if tag:
        found = found[np.isin(found, catalogue.tagged.get(tag.casefold(), []))]
    if part_of:
        found = found[np.isin(found, list(catalogue.parts.row(catalogue.index[part_of])))]
    if not title:
        return found.tolist()
    words, titles = title.casefold(), _folded_titles(catalogue)
    return [number for number in found.tolist() if words in titles[number]]


def _folded_titles(catalogue: Catalogue) -> list[str]:
    if __name__ not in catalogue.derived:
        named = zip(catalogue.titles, catalogue.ids, strict=True)
        catalogue.derived[__name__] = [(title or id).casefold() for title, id in named]
    return catalogue.derived[__name__]


def summary(catalogue: Catalogue, number: int) -> ResourceSummary:
    duration = float(catalogue.duration[number])
    return ResourceSummary(
        catalogue.ids[number],
        catalogue.titles[number],
        catalogue.kinds[number],
        catalogue.urls[number],
        catalogue.levels[number],
        catalogue.tags[number],
        duration if np.isfinite(duration) else None,
        bool(catalogue.visible[number]),
    )


def details(store: Store, catalogue: Catalogue, visible: Flags, resource: str) -> ResourceDetails:
    with store.database.connection() as connection:
        stored = find_resources(connection, [resource])[resource]
    number = catalogue.index[resource]
    return ResourceDetails(
        **vars(summary(catalogue, number)),
        description=public_description(stored) or None,
        opens=stored.opens,
        closes=stored.closes,
        part_of=[catalogue.ids[whole] for whole in catalogue.wholes.row(number) if visible[whole]],
    )
