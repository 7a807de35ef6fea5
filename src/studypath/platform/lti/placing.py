"""Deep linking: what a teacher may place in a course, and the signed answer that tells the platform."""

import time
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qs, quote, unquote, urlencode

from studypath.engine.standing import Standing
from studypath.platform.errors import NotFound
from studypath.platform.lti.launches import LAUNCH_SECONDS
from studypath.platform.lti.messages import CLAIM, LINKING_CLAIM, VERSION, Launch
from studypath.platform.lti.platforms import Platform
from studypath.platform.secrets import new_token
from studypath.search.names import id_of, name_of, nearest

Page = Literal["home", "advisor", "map", "plan", "resource"]

TITLES = {"home": "What to learn next", "advisor": "Ask the advisor", "map": "Your knowledge map"}
_SUBJECTS = {"plan": "goal", "resource": "resource"}
"""The pages that are about something, and what they call it in their query."""
_PARAMETER = "studypath_place"
_OFFERED = 12


@dataclass(frozen=True)
class Subject:
    id: str
    name: str
    kind: str
    """A kind of resource, or "concept"."""


def subjects(standing: Standing, courses: frozenset[str], text: str) -> list[Subject]:
    """Those with a name like the text, or without one, the courses and their first parts."""
    if text.strip():
        nodes = [node for node, _ in nearest(standing, text, _OFFERED)]
    else:
        own, parts = standing.catalogue.numbers(courses), standing.catalogue.parts
        numbers = [*own.tolist(), *sorted(parts.columns[parts.entries(own)[1]].tolist())]
        nodes = [len(standing.curriculum.concepts) + number for number in numbers if standing.visible[number]]
    return [_subject(standing, node) for node in nodes[:_OFFERED]]


def link_to(standing: Standing, launch_url: str, page: Page, subject: str) -> dict[str, Any]:
    """The place goes in the address and in a parameter too, since platforms differ in which they send back."""
    if page in TITLES:
        title, place = TITLES[page], str(page)
    else:
        name = _named(standing, subject, page == "plan").name
        title, place = f"Your path to {name}" if page == "plan" else name, f"{page}:{quote(subject, safe='')}"
    address = f"{launch_url}?{urlencode({_PARAMETER: place})}"
    return {"type": "ltiResourceLink", "title": title, "url": address, "custom": {_PARAMETER: place}}


def place_of(launch: Launch) -> tuple[str, dict[str, str]] | None:
    """The path and query of what was placed. It is never an address, so no link can lead away from these pages."""
    in_address = parse_qs((launch.target or "").partition("?")[2]).get(_PARAMETER, [""])[0]
    page, _, subject = str(launch.custom.get(_PARAMETER) or in_address).partition(":")
    if page in _SUBJECTS and subject:
        return f"/{page}", {_SUBJECTS[page]: unquote(subject)}
    return (f"/{page}", {}) if page in TITLES else None


def answer(platform: Platform, deployment: str, data: Any, links: list[dict[str, Any]]) -> dict[str, Any]:
    now = int(time.time())
    return {
        "iss": platform.client_id, "aud": platform.issuer, "iat": now, "exp": now + LAUNCH_SECONDS,
        "nonce": new_token(), CLAIM + "message_type": "LtiDeepLinkingResponse", CLAIM + "version": VERSION,
        CLAIM + "deployment_id": deployment, LINKING_CLAIM + "content_items": links,
    } | ({} if data is None else {LINKING_CLAIM + "data": data})  # fmt: skip


def _named(standing: Standing, id: str, concepts_too: bool) -> Subject:
    number = standing.catalogue.index.get(id)
    node = None if number is None else len(standing.curriculum.concepts) + number
    if concepts_too:
        node = standing.curriculum.index.get(id, node)
    if node is None or not standing.nameable[node]:
        raise NotFound(f"Learners in this course can open nothing with the id {id!r}.")
    return _subject(standing, node)


def _subject(standing: Standing, node: int) -> Subject:
    number = node - len(standing.curriculum.concepts)
    kind = "concept" if number < 0 else standing.catalogue.kinds[number]
    return Subject(id_of(standing, node), name_of(standing, node), kind)
