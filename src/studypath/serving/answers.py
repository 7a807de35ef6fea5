"""One history's page of recommendations."""

from dataclasses import replace
from functools import partial

import numpy as np

from studypath.data.histories import Histories
from studypath.data.records import Event
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.explanations.explainer import Explainer
from studypath.explanations.offline import outliving_the_database
from studypath.explanations.wording import Wording
from studypath.serving import paging
from studypath.serving.results import Recommendation, Recommendations, Unfinished
from studypath.serving.unfinished import has_partial_work, unfinished

_NOT_BUILT = "popularity, because no model has been built yet; run `studypath build`"
_NO_HISTORY = "starting points for newcomers, because there is no history to go on"
_OPTED_OUT = "what anyone would be shown, because this learner has opted out of personalisation"


def recommended(standing: Standing, query: Query, cursor: str | None, language: str) -> Recommendations:
    standing = outliving_the_database(standing)
    history = standing.history.for_scoring()
    cold = not (history.lengths[0] or history.statements or _search_helps(standing.recommender, history))
    fallback = _NOT_BUILT if not standing.built else _NO_HISTORY if cold else None
    if not standing.personalised:
        fallback = _OPTED_OUT
    named = [event.resource for event in standing.events if event.resource is not None]
    return _page(standing, named, query, cursor, language, cold, fallback, alike=False)


def _search_helps(recommender: Recommender, history: Histories) -> bool:
    matches = recommender.main.blend.search(history.searches[0]) if history.searches else None
    return matches is not None and len(matches.columns) > 0


def similar(standing: Standing, resource: str, query: Query, cursor: str | None, language: str) -> Recommendations:
    catalogue = standing.catalogue
    if resource not in catalogue.index:
        raise StudypathError(f"There is no resource with the id {resource!r}.")
    if not query.kinds and query.only is None:
        query = replace(query, kinds=(catalogue.kinds[catalogue.index[resource]],))
    standing = outliving_the_database(replace(standing, events=[Event("", resource)]))
    return _page(standing, [], query, cursor, language, False, None if standing.built else _NOT_BUILT, alike=True)


def _page(
    standing: Standing, named: list[str], query: Query, cursor: str | None, language: str,
    cold: bool, fallback: str | None, alike: bool,
) -> Recommendations:  # fmt: skip
    recommender, history, now = standing.recommender, standing.history, standing.now
    catalogue, eligibility = recommender.catalogue, recommender.eligibility
    shown = paging.shown_before(cursor)
    wanted = recommender.wanted(query, now)
    longer = replace(query, k=query.k + len(shown))
    explainer = Explainer(standing, wanted, longer, Wording(language), alike)
    resources, scores = recommender.rank(history, wanted, longer, alike)
    ranked = [
        (resource, score)
        for resource, score in zip(resources[0].tolist(), scores[0].tolist(), strict=True)
        if score > -np.inf and not (shown and paging.digest(catalogue.ids[resource]) in shown)
    ][: query.k]

    def entry(resource: int) -> tuple[str, str | None, str, str | None]:
        return catalogue.ids[resource], catalogue.titles[resource], catalogue.kinds[resource], catalogue.urls[resource]

    def next_cursor() -> str | None:
        served = shown | {paging.digest(catalogue.ids[resource]) for resource, _ in ranked}
        eligible = (recommender.mask(history, wanted)[0] == 0).nonzero()[0]
        more = len(eligible) > len(served) or any(paging.digest(catalogue.ids[one]) not in served for one in eligible)
        return paging.cursor_after(served) if more else None

    def to_continue() -> list[Unfinished]:
        if alike or not has_partial_work(history, catalogue):
            return []
        offered = eligibility.accessible(history, eligibility.wanted(query, now))[0] == 0
        if not query.kinds:
            offered &= ~eligibility.of_kinds(("module",))
        started = list(unfinished(history, catalogue, offered).items())[: query.k]
        return [Unfinished(*entry(resource), progress) for resource, progress in started]

    items = (
        Recommendation(*entry(resource), score, partial(explainer.explain, resource, place))
        for place, (resource, score) in enumerate(ranked, len(shown))
    )
    names = dict.fromkeys((*named, *(query.only or ()), *query.exclude))
    unknown = [name for name in names if name not in catalogue.index]
    return Recommendations(items, cold, fallback, unknown, next_cursor, to_continue)
