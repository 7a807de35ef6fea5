"""Search and plain questions."""

from typing import Annotated

from fastapi import Query, Response

from studypath.errors import StudypathError
from studypath.search import questions
from studypath.search.names import LONGEST_TEXT
from studypath.search.results import Answer
from studypath.web.access import Access
from studypath.web.learner.viewer import Viewer
from studypath.web.routing import Router

pages, api = Router(), Router(api="Search")

_Text = Annotated[str, Query(max_length=LONGEST_TEXT, description="Words or a question, in English or Chinese.")]
_Count = Annotated[int, Query(ge=1, le=1000, description="The most hits.")]


@api.get("/search", Access.SELF_OR_TEACHER)
def search(view: Viewer, q: _Text, k: _Count = 10) -> Answer:
    """Searches what the learner may see, and says how the words were understood."""
    if not q.strip():
        raise StudypathError("Give some words to search for.")
    return questions.answer(view.finder, q.strip(), k)


@pages.get("/search", Access.SELF_OR_TEACHER)
def search_page(view: Viewer, q: _Text = "", k: _Count = 10) -> Response:
    return view.show("search", q=q, k=k, answer=search(view, q, k) if q.strip() else None)
