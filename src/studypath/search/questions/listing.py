"""The answer to a plain search."""

from studypath.data.arrays import Floats
from studypath.search.finding import Finder, Found
from studypath.search.lookups import top
from studypath.search.questions.wording import Wording
from studypath.search.results import Answer, Hit

_NEAR_BEST = 1 / 3


def searched(finder: Finder, text: str, k: int, wording: Wording, lead: str = "search") -> Answer:
    found = finder.find(text)
    interpretation = wording(lead, text) + wording.corrections(found.corrections)
    if aliases := [wording("quoted", alias) for alias in dict.fromkeys(found.ranking.reading.aliases)]:
        interpretation += wording("aliases", wording("comma").join(aliases[:5]))
    hits = best_hits(finder, found.scores, found, k, wording)
    return Answer("search", interpretation, hits, [("about", text)], found.corrections)


def best_hits(
    finder: Finder, scores: Floats, found: Found | None, k: int, wording: Wording, strict: bool = False
) -> list[Hit]:
    """If `strict`, a resource with none of the words must score near the best."""

    def why(resource: int) -> str | None:
        if found and resource in found.concepts:
            return wording("taught", finder.library.curriculum.names[found.concepts[resource]])
        return wording("alike") if found and not finder.place(resource, found) else None

    best = top(scores, k)
    if strict and found:
        best = [one for one in best if scores[one] >= _NEAR_BEST * scores[best[0]] or finder.place(one, found)]
    return [finder.hit(resource, scores[resource], found, why=why(resource)) for resource in best]
