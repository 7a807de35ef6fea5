"""Why a resource is in a list: the scorers that gave most to its blend, and the facts behind each."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from studypath.data.arrays import Flags
from studypath.data.catalogue import Catalogue
from studypath.data.histories import Histories
from studypath.engine.blend import SEARCH_WEIGHT, Blend
from studypath.models.graph import GraphScorer
from studypath.models.popularity import PopularityScorer
from studypath.models.syllabus import SyllabusScorer
from studypath.serving.results import Reason

_MOST_REASONS = 3
_LEAST_SHARE = 0.1
"""A cause that gave less than this share of the strongest one's is not worth a sentence."""
_FEWEST_LEARNERS = 5
"""Nothing is said about the learners of a resource that fewer have used."""
_EARLY_PLACES = 3

_FOLLOWS = "Learners who took “{}” tend to go on to this."
_ALONGSIDE = "Learners who took “{}” tend to take this too."
_RELATED = "It goes well with “{}”."
_FROM_HISTORY = {
    "linear": _FOLLOWS,
    "transitions": _FOLLOWS,
    "pairs": _FOLLOWS,
    "ease": _ALONGSIDE,
    "neighbours": _ALONGSIDE,
    "text": "Its text is close to that of “{}”.",
    "graph": "It is linked to “{}” in the catalogue.",
    "prerequisites": "It builds on “{}”.",
    "syllabus": "It follows “{}” in the syllabus.",
    "listing": "It is listed soon after “{}”.",
}
_FOR_EVERYONE = {
    "trend": "Other learners have been starting it.",
    "starts": "New learners have lately chosen it.",
    "syllabus": "It comes early in the syllabus.",
}
_FILLER = Reason("It is the best of what remains.", "filler")


@dataclass(frozen=True)
class Explainer:
    catalogue: Catalogue
    blend: Blend
    history: Histories
    citable: Flags
    """The resources that this learner may be told about."""

    def reasons(self, resource: int) -> list[Reason]:
        candidate = np.array([[resource]], np.int32)
        given = {
            name: weight * float(self.blend.scorers[name].scores_at(self.history, candidate)[0, 0])
            for name, weight in self.blend.weights.items()
        }
        if (query := self.history.searches.get(0)) and (matches := self.blend.search(query)):
            given["search"] = SEARCH_WEIGHT * matches.row(0).get(resource, 0)
        reasons: dict[str, Reason] = {}
        least = 0.0
        for name in sorted(given, key=lambda name: -given[name]):
            if given[name] > least and (reason := self._reason(name, resource)):
                reasons.setdefault(_FROM_HISTORY.get(name, name), reason)
                least = max(least, _LEAST_SHARE * given[name])
        return list(reasons.values())[:_MOST_REASONS] or [_FILLER]

    def _reason(self, name: str, resource: int) -> Reason | None:
        if name == "search":
            return Reason(f"It matches the search “{self.history.searches[0]}”.", name)
        scorer = self.blend.scorers[name]
        learners = cast(PopularityScorer, self.blend.scorers[PopularityScorer.name]).learners
        if scorer.uses_activity and learners[resource] < _FEWEST_LEARNERS:
            return None
        if name == PopularityScorer.name:
            return Reason(f"{learners[resource]:,.0f} learners have taken it.", name)
        given = scorer.contributions(self.history, resource)
        if not given:
            if isinstance(scorer, SyllabusScorer) and (
                scorer.course[resource] < 0 or scorer.place[resource] >= _EARLY_PLACES
            ):
                return None
            return Reason(_FOR_EVERYONE[name], name) if name in _FOR_EVERYONE else None
        # A disliked resource raises whatever it leads away from, which no sentence here would describe truly.
        step = self.history.positions[1]
        strength = dict(zip(self.history.steps.resource[step], self.history.steps.strength[step], strict=True))
        liked = [source for source, share in given.items() if share > 0 and strength[source] > 0]
        if not liked:
            return None
        cited = max(liked, key=lambda source: given[source])
        if not self.citable[cited] or (scorer.uses_activity and learners[cited] < _FEWEST_LEARNERS):
            return None
        text = _FROM_HISTORY.get(name, _RELATED).format(self.catalogue.name(cited))
        if isinstance(scorer, GraphScorer) and (shared := self._shared(scorer, cited, resource)):
            text = f"It shares “{shared}” with “{self.catalogue.name(cited)}”."
        return Reason(text, name, self.catalogue.ids[cited])

    def _shared(self, scorer: GraphScorer, cited: int, resource: int) -> str | None:
        """The name of the most telling thing that both resources are linked to."""
        catalogue, graph = self.catalogue, self.catalogue.graph
        for column in scorer.shared(cited, resource):
            if column >= len(graph.nodes):
                return list(catalogue.tagged)[column - len(graph.nodes)]
            third = catalogue.index.get(graph.nodes[column])
            if third is None:
                return graph.label(column)
            if third not in (cited, resource) and self.citable[third]:
                return catalogue.name(third)
        return None
