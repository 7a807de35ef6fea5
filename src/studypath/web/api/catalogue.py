"""The resources, and SPARQL over the graph."""

from typing import Annotated, Any, Literal

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError

from studypath.errors import StudypathError
from studypath.platform import resources
from studypath.platform.identity import Identity
from studypath.platform.resources import ResourceDetails, ResourceSummary
from studypath.serving.arguments import as_id
from studypath.web.access import Access, Caller, Here
from studypath.web.paging import Paged, Paging
from studypath.web.routing import Router
from studypath.web.site import Site

api = Router(api="Catalogue")

_Viewer = Annotated[str | None, Query(description="Query what this learner may see. By default, yourself.")]


class SparqlQuery(BaseModel):
    query: str


class SparqlResults(BaseModel):
    """The SPARQL 1.1 Query Results JSON Format. The rows of CONSTRUCT and DESCRIBE are triples."""

    form: Literal["select", "ask", "graph"]
    head: dict[str, list[str]]
    results: dict[str, list[dict[str, dict[str, str]]]] | None = None
    boolean: bool | None = None
    truncated: bool


class _SparqlResponse(JSONResponse):
    media_type = "application/sparql-results+json"


_ANSWER: dict[str, Any] = {"response_model": SparqlResults, "response_class": _SparqlResponse}
_BODIES = {
    "application/json": {"schema": SparqlQuery.model_json_schema()},
    "application/x-www-form-urlencoded": {"schema": SparqlQuery.model_json_schema()},
    "application/sparql-query": {"schema": {"type": "string"}},
}


@api.get("/resources", Access.SIGNED_IN)
def list_resources(
    site: Here,
    who: Caller,
    window: Paging,
    kind: str | None = None,
    tag: str | None = None,
    part_of: Annotated[str | None, Query(description="A course or module that holds them, at any depth.")] = None,
    title: Annotated[str | None, Query(description="Part of the title, in any case.")] = None,
) -> Paged[ResourceSummary]:
    """The resources that you may see, in the catalogue's order."""
    if part_of:
        site.permissions.require_visible(who, part_of := as_id(part_of))
    standing = site.standing(who.learner)
    found = resources.matching(standing.catalogue, site.permissions.visible(who, standing), kind, tag, part_of, title)
    shown = found[window.offset : window.offset + window.limit + 1]
    return window.of_fetched([resources.summary(standing.catalogue, number) for number in shown])


@api.get("/resource", Access.SIGNED_IN)
def get_resource(site: Here, who: Caller, resource: Annotated[str, Query(min_length=1)]) -> ResourceDetails:
    """One resource. One that you may not see is answered as if it did not exist."""
    site.permissions.require_visible(who, resource := as_id(resource))
    standing = site.standing(who.learner)
    return resources.details(site.store, standing.catalogue, site.permissions.visible(who, standing), resource)


@api.get("/sparql", Access.SELF, **_ANSWER)
def sparql(site: Here, who: Caller, query: str, learner: _Viewer = None) -> JSONResponse:
    """Read-only SPARQL 1.1, over the part of the graph that the learner may see."""
    return _solutions(site, who, query, learner)


@api.post("/sparql", Access.SELF, openapi_extra={"requestBody": {"required": True, "content": _BODIES}}, **_ANSWER)
async def sparql_by_body(request: Request, site: Here, who: Caller, learner: _Viewer = None) -> JSONResponse:
    """The same, in either of the SPARQL protocol's bodies or in JSON."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "application/x-www-form-urlencoded":
        query = str((await request.form()).get("query", ""))
    elif media_type == "application/json":
        query = _query_in(await request.body())
    else:
        query = (await request.body()).decode(errors="replace")
    return await run_in_threadpool(_solutions, site, who, query, learner)


def _query_in(body: bytes) -> str:
    try:
        return SparqlQuery.model_validate_json(body).query
    except ValidationError:
        raise StudypathError('The body must be JSON such as {"query": "SELECT …"}.') from None


def _solutions(site: Site, who: Identity, query: str, learner: str | None) -> JSONResponse:
    return _SparqlResponse(site.workspace.query(sparql=query, learner=learner or who.learner).to_dict())
