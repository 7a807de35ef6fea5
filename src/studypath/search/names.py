"""From what people type to the concepts and resources that they mean."""

from rapidfuzz import fuzz, process

from studypath.engine.standing import Standing
from studypath.errors import StudypathError


def nearest(standing: Standing, text: str, count: int = 5) -> list[tuple[int, float]]:
    """Nodes of the curriculum that the learner may be told about, the likeliest first. An exact match scores 1."""
    curriculum, catalogue = standing.curriculum, standing.catalogue
    nameable = [*curriculum.known_from(standing.visible), *standing.visible]
    ids, names = (
        [*curriculum.concepts, *catalogue.ids],
        [*curriculum.names, *map(catalogue.name, range(len(catalogue)))],
    )
    if text in ids and nameable[ids.index(text)]:
        return [(ids.index(text), 1.0)]
    choices = {node: name for node, name in enumerate(names) if nameable[node]}
    found = process.extract(text, choices, scorer=fuzz.ratio, processor=str.casefold, limit=count)
    return [(node, score / 100) for _, score, node in found]


def resolve(standing: Standing, text: str) -> int:
    """The node with this id, name, alias or title. The error names the nearest ones."""
    found = nearest(standing, text)
    if not found or found[0][1] < 1:
        raise StudypathError(f"Nothing is called {text!r}.")
    return found[0][0]
