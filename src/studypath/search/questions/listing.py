"""The answer to a plain search."""

from studypath.data.arrays import Floats
from studypath.search.finding import Finder, Found
from studypath.search.questions.wording import Wording
from studypath.search.results import Answer, Hit
from studypath.search.text.ranking import top


def searched(finder: Finder, text: str, k: int, wording: Wording, lead: str = "search") -> Answer:
    found = finder.find(text)
    interpretation = wording(lead, text) + wording.corrections(found.corrections)
    if aliases := [wording("quoted", alias) for alias in dict.fromkeys(found.ranking.reading.aliases)]:
        interpretation += wording("aliases", wording("comma").join(aliases[:5]))
    hits = best_hits(finder, found.scores, found, k, wording)
    return Answer("search", interpretation, hits, [("about", text)], found.corrections)


def best_hits(finder: Finder, scores: Floats, found: Found | None, k: int, wording: Wording) -> list[Hit]:
    def why(resource: int) -> str | None:
        if found and resource in found.concepts:
            return wording("taught", finder.library.curriculum.names[found.concepts[resource]])
        return wording("alike") if found and not finder.place(resource, found) else None

    return [finder.hit(resource, scores[resource], found, why=why(resource)) for resource in top(scores, k)]
