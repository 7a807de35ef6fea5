import pytest

from studypath.data.records import Resource
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.facts import KEPT, TEACHES


class Result:
    def __init__(self, corpus, extraction):
        self.corpus, self.extraction = corpus, extraction
        self.concepts = {concept.id: concept for concept in extraction.concepts}
        self.facts = {fact.triple: fact for fact in extraction.facts}

    def taught(self, resource="0"):
        kept = (fact for fact in self.extraction.facts if fact.relation == TEACHES and fact.confidence >= KEPT)
        return {fact.target for fact in kept if fact.source == resource}

    @property
    def mentions(self):
        """Each mention's concept and its words in the passage."""
        found = self.extraction.mentions
        return [
            (self.extraction.concepts[concept].id, self.corpus.passages[passage].text[begin:end])
            for concept, passage, begin, end in zip(found.concept, found.passage, found.begin, found.end, strict=True)
        ]


@pytest.fixture
def extract():
    """Each lesson is a description, a resource or a list of segments. Those with no id are numbered from "0"."""

    def extract(*lessons, given=(), discover=True, syllabuses=()):
        resources = [
            lesson
            if isinstance(lesson, Resource)
            else Resource(str(number), description=lesson if isinstance(lesson, str) else None)
            for number, lesson in enumerate(lessons)
        ]
        segments = {str(number): lesson for number, lesson in enumerate(lessons) if isinstance(lesson, list)}
        corpus = Corpus.of(resources, segments, syllabuses)
        return Result(corpus, extract_concepts(corpus, given, discover))

    return extract
