"""Prerequisites between resources, where one's requirements name another's id or title."""

import re
from collections.abc import Iterator, Sequence

from studypath.data.segments import REQUIREMENTS
from studypath.graph.corpus import Corpus
from studypath.graph.facts import INFERRED, PREREQUISITE_OF, Fact
from studypath.graph.relations.names import HAN, Found, Names, words

_BY_ID, _BY_TITLE, _BY_SHORT_TITLE, _DOUBTFUL = 0.95, 0.8, 0.6, 0.3
_MOST_NAMESAKES = 3
_CODE = re.compile(r"[^\W\d].*\d")
"""Only an id such as CS 101 is looked for. Words and bare numbers turn up in any sentence."""
_EDITION = re.compile(r"\s*[(（][^()（）]*(?:\d{4}|模式|版|self-paced)[^()（）]*[)）]\s*$", re.IGNORECASE)
_EXCLUDES = re.compile(
    r"\b(?:no|not|without|cannot|concurrent(?:ly)?|co-?requisites?)\b|无需|不需|不要求|不必|无须|教材|参考书",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[.;]\s|[。；\n]|(?:,|，)\s*(?:but|但)")
_WAIVED = re.compile(r" (?:is|are) (?:not|optional)\b")
_BEFORE_ITEM = re.compile(r"(?:^|[^\w\s]|\b(?:and|or|completed?|taken)|[和与及或过完])\s*$", re.IGNORECASE)
_AFTER_ITEM = re.compile(r"\s*(?:$|[^\w\s]|(?:and|or|first|course)\b|[和与及或等]|课程)")
_HAN = re.compile(f"[{HAN}]")


def required_resources(corpus: Corpus, known: Sequence[Fact]) -> Iterator[Fact]:
    asking = [number for number, passage in enumerate(corpus.passages) if passage.modality == REQUIREMENTS]
    if not asking:
        return
    resources = corpus.resources
    parts = {fact.source for fact in known if fact.relation == "part_of"}
    # A lesson's title, such as "Functions", is a topic more often than a reference to that lesson.
    titles = {
        number: _EDITION.sub("", resource.title)
        for number, resource in enumerate(resources)
        if resource.title and (resource.kind == "course" or resource.id not in parts)
    }
    by_title = Names(titles.items())
    by_id = Names((number, resource.id) for number, resource in enumerate(resources) if _CODE.match(resource.id))
    for passage in asking:
        text, owner = corpus.passages[passage].text, int(corpus.owner[passage])
        named = [(bearers, _BY_ID) for bearers in by_id.find(text)]
        named += [(bearers, _title_confidence(text, bearers[0])) for bearers in by_title.find(text)]
        for bearers, confidence in named:
            _, begin, end = bearers[0]
            if any(found.number == owner for found in bearers):
                continue
            clause = _CLAUSE.split(text[max(begin - 200, 0) : begin])[-1]
            if _EXCLUDES.search(clause) or _WAIVED.match(text, end) or len(bearers) > _MOST_NAMESAKES:
                confidence = _DOUBTFUL
            evidence = (corpus.evidence(passage, begin, end),)
            # Of courses with one title a learner needs only one, so the others wait for review.
            for place, found in enumerate(bearers[:_MOST_NAMESAKES]):
                source, target = resources[found.number].id, resources[owner].id
                yield Fact(source, PREREQUISITE_OF, target, _DOUBTFUL if place else confidence, INFERRED, evidence)


def _title_confidence(text: str, found: Found) -> float:
    """A title is more surely meant when it is long and is a whole item of a list."""
    title = text[found.begin : found.end]
    long = len(words(title)) >= (4 if _HAN.search(title) else 2)
    listed = _BEFORE_ITEM.search(text, max(found.begin - 12, 0), found.begin) and _AFTER_ITEM.match(text, found.end)
    if listed:
        return _BY_TITLE if long else _BY_SHORT_TITLE
    return _BY_SHORT_TITLE if long and (_HAN.search(title) or title[0].isupper()) else _DOUBTFUL
