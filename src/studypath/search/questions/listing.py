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
    names, taught = finder.library.curriculum.names, found.concepts if found else {}
    return [
        finder.hit(one, scores[one], found, why=wording("taught", names[taught[one]]) if one in taught else None)
        for one in top(scores, k)
    ]
