"""What the routes that give lists take and return."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from studypath.explanations.results import Shapley
from studypath.serving.results import Entry, Recommendations, Unfinished

_Ids = Annotated[list[str] | None, Field(max_length=500_000)]


class Filters(BaseModel):
    # A misspelt filter would otherwise give a list that looks right.
    model_config = ConfigDict(extra="forbid")

    k: int = Field(10, ge=1, le=1000, description="The length of the list.")
    kind: _Ids = Field(None, description="Any of these kinds, such as `course`.")
    tag: _Ids = Field(None, description="All of these tags.")
    only: _Ids = Field(None, description="Rank only these resources.")
    exclude: _Ids = Field(None, description="Leave these resources out.")
    language: str = Field("en", description="Of the reasons: `en` or `zh`.")


class _Person(BaseModel):
    learner: str | None = Field(None, description="A learner's id. With no `history`, by default your own.")
    history: _Ids = Field(None, description="Resources that count as taken, oldest first.")


class _Page(Filters):
    diversity: float = Field(0, ge=0, le=1, description="How much to favour variety.")
    cursor: str | None = Field(None, max_length=80_000, description="From the page before.")
    reasons: bool = Field(False, description="Explain each item, which takes longer.")


class _Subject(BaseModel):
    resource: str = Field(min_length=1, description="A resource's id.")


class ListQuery(_Page, _Person):
    pass


class SimilarQuery(_Page, _Subject):
    pass


class WhyNotQuery(Filters, _Person, _Subject):
    pass


class FactOut(BaseModel):
    subject: str
    relation: str
    object: str | None = None
    count: int | None = None
    start: float | None = None
    page: int | None = None


class ReasonOut(BaseModel):
    text: str
    cause: str
    resource: str | None
    group: str | None
    value: float
    facts: list[FactOut]


class ItemOut(BaseModel):
    resource: str
    title: str | None
    kind: str
    url: str | None
    score: float
    reasons: list[ReasonOut] | None = Field(None, description="Only with `reasons`, as are the Shapley values.")
    shapley: Shapley | None = None
    history_shapley: Shapley | None = None


class ListOut(BaseModel):
    items: list[ItemOut] = Field(description="The best first.")
    to_continue: list[Unfinished] = Field(alias="continue", description="Started and not finished, the latest first.")
    cold: bool = Field(description="There was no history to go on.")
    fallback: str | None = Field(description="What stands in for a personal list, and why.")
    unknown: list[str] = Field(description="Ids in the request that the catalogue does not have.")
    cursor: str | None = Field(description="Pass it back for the next page. Null on the last page.")
    variant: str | None = Field(description="The arm of the running experiment that made the list.")


def described(items: Recommendations, reasons: bool, variant: str | None) -> dict[str, Any]:
    """A `ListOut`. Plain dictionaries are several times quicker to make and write."""
    return {
        "items": [item.to_dict() if reasons else _entry(item, score=item.score) for item in items],
        "continue": [_entry(entry, progress=entry.progress) for entry in items.to_continue],
        "cold": items.cold,
        "fallback": items.fallback,
        "unknown": items.unknown,
        "cursor": items.cursor,
        "variant": variant,
    }


def _entry(entry: Entry, **more: float) -> dict[str, Any]:
    return {"resource": entry.resource, "title": entry.title, "kind": entry.kind, "url": entry.url, **more}
