"""Lists for a standing whose model or curriculum a test has changed, and what they say."""

from dataclasses import replace

from studypath.engine.query import Query
from studypath.serving import answers


def listed(standing, k=10, language="en", **filters):
    return answers.recommended(standing, Query(k, **filters), None, language)


def with_stages(standing, **changes):
    recommender = standing.recommender
    return replace(standing, recommender=replace(recommender, main=replace(recommender.main, **changes)))


def reasons(items):
    return [reason for item in items for reason in item.reasons]


def facts(items):
    return [fact for reason in reasons(items) for fact in reason.facts]
