"""Recommendations, similar resources, and why something is not in a list."""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_json

from studypath.engine import query
from studypath.explanations.absence import WhyNot, why_not
from studypath.platform.identity import Identity
from studypath.serving import answers
from studypath.serving.arguments import as_id, as_ids, as_query
from studypath.serving.results import Recommendations
from studypath.store import Head
from studypath.web.access import Access, Caller, Here
from studypath.web.api.list_shapes import Filters, ListOut, ListQuery, SimilarQuery, WhyNotQuery, described
from studypath.web.lists import with_variant
from studypath.web.queries import QueryReader
from studypath.web.routing import Router
from studypath.web.sessions import site_of
from studypath.web.site import Site

api = Router(api="Recommendations")

_LONGEST_QUICK_LIST = 50
_QUERY = QueryReader(ListQuery)


class _Warmth:
    """The head at which a list was last made. At any other, the next list has to load the model first."""

    def __init__(self, site: Site) -> None:
        self.head: Head | None = None


@api.get(
    "/recommendations", Access.SELF_OR_TEACHER, response_model=ListOut, openapi_extra={"parameters": _QUERY.parameters}
)
async def recommendations(request: Request) -> Response:
    """What to take next, for a learner, for a `history` of resources, or for the two joined.

    A teacher gets the list that follows from the learner's work in the teacher's own courses.
    """
    site, who, asked = site_of(request), request.scope["caller"], _QUERY.read(request)
    warmth, head = site.part(_Warmth), site.store.head()
    if head == warmth.head and _is_quick(asked):
        return _list(site, who, asked)
    response = await run_in_threadpool(_list, site, who, asked)
    warmth.head = head
    return response


@api.post("/recommendations", Access.SELF_OR_TEACHER, response_model=ListOut)
def recommendations_by_body(request: Request, site: Here, who: Caller, asked: ListQuery) -> Response:
    """The same, for a `history`, `only` or `exclude` that is too long for an address. It changes nothing."""
    asked.learner = asked.learner or request.query_params.get("learner")
    return _list(site, who, asked)


@api.get("/similar", Access.SIGNED_IN, response_model=ListOut)
def similar(site: Here, who: Caller, asked: Annotated[SimilarQuery, Query()]) -> Response:
    """The resources most like this one in text, links and learners. Without `kind`, those of its own kind."""
    site.permissions.require_visible(who, as_id(asked.resource))
    items = site.workspace.similar(**asked.model_dump(exclude={"reasons"}))
    return _json(described(items, asked.reasons, None) | _unknown(site, who, asked, items))


@api.get("/why-not", Access.SELF_OR_TEACHER)
def why_not_listed(site: Here, who: Caller, asked: Annotated[WhyNotQuery, Query()]) -> WhyNot:
    """Why a resource is not in the list that the same arguments give. One that you may not see does not exist."""
    site.permissions.require_visible(who, as_id(asked.resource))
    standing = site.permissions.standing_for(who, _learner(who, asked.learner, asked.history), as_ids(asked.history))
    return why_not(standing, as_id(asked.resource), _query(asked, 0), asked.language)


def _is_quick(asked: ListQuery) -> bool:
    """Such a list is made on the event loop, since threads that share the interpreter only slow each other down."""
    return asked.k <= _LONGEST_QUICK_LIST and not (asked.reasons or asked.cursor or asked.diversity)


def _list(site: Site, who: Identity, asked: ListQuery) -> Response:
    learner = _learner(who, asked.learner, asked.history)
    if learner and not asked.history and (learner == who.learner or who.role == "service"):
        arguments = {
            name: value for name, value in vars(asked).items() if name not in ("learner", "reasons", "history")
        }
        variant, items = with_variant(site, learner, "api", arguments)
    else:
        standing = site.permissions.standing_for(who, learner, as_ids(asked.history))
        variant, items = (
            None,
            answers.recommended(standing, _query(asked, asked.diversity), asked.cursor, asked.language),
        )
    return _json(described(items, asked.reasons, variant) | _unknown(site, who, asked, items))


def _unknown(site: Site, who: Identity, asked: Filters, items: Recommendations) -> dict[str, list[str]]:
    """An id that is hidden from the caller counts as unknown, or its absence from here would show that it exists."""
    if who.acts_for_all or not (named := (*as_ids(asked.only), *as_ids(asked.exclude))):
        return {}
    unseen = site.permissions.unseen(who, named)
    return {"unknown": list(dict.fromkeys([*unseen, *items.unknown]))}


def _learner(who: Identity, learner: str | None, history: list[str] | None) -> str | None:
    """A history alone stands for a stranger, as it does in Python."""
    return as_id(learner) if learner else None if history else who.learner


def _query(asked: Filters, diversity: float) -> query.Query:
    return as_query(asked.k, asked.kind, asked.tag, asked.only, asked.exclude, diversity)


def _json(value: dict[str, Any]) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")
