"""Plain questions, in English or Chinese, as queries of the graph. Any other text is searched for."""

from studypath.search.finding import Finder
from studypath.search.questions.filters import filtered
from studypath.search.questions.grammar import relation_asked
from studypath.search.questions.listing import searched
from studypath.search.questions.relations import related
from studypath.search.questions.requests import help_asked, helped
from studypath.search.questions.wording import Wording
from studypath.search.results import Answer


def answer(finder: Finder, text: str, k: int) -> Answer:
    wording = Wording.of(text)
    subject = help_asked(text)
    if asked := relation_asked(subject or text):
        found = related(finder, *asked, k, wording)
        return searched(finder, asked[1], k, wording, "unknown") if found is None else found
    if (found := filtered(finder, subject or text, k, wording)) is not None:
        return found
    return helped(finder, subject, k, wording) if subject else searched(finder, text, k, wording)
