"""Caliper 1.0 to 1.2, as envelopes or bare events. Only the fields named here are ever decoded."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from studypath.readers.platforms import ids
from studypath.readers.platforms.activity import documents
from studypath.readers.platforms.activity.acts import (
    ANONYMOUS,
    NO_STUDY,
    STAFF,
    TEACH,
    Act,
    fraction,
    resource_at,
    without_address,
)
from studypath.readers.platforms.base import FileFormat, Head

_ACTIONS = {
    **dict.fromkeys(("NavigatedTo", "Viewed", "Started", "Launched", "Downloaded", "Used"), "view"),
    **dict.fromkeys(("Graded", "Submitted"), "answer"),
    "Completed": "complete",
    "Bookmarked": "save",
    "Liked": "like",
    "Disliked": "dislike",
    "Shared": "share",
}
_OF_PLAYERS = _ACTIONS | {
    **dict.fromkeys(("Started", "Resumed", "Restarted"), "play"),
    **dict.fromkeys(("JumpedTo", "ForwardedTo", "Rewound"), "seek"),
    "Paused": "pause",
    "Ended": "end",
    "Retrieved": "load",
}
_OF_COURSES = _ACTIONS | {"Activated": "enrol", "Deactivated": "unenrol"}
_BY_TYPE = {
    **dict.fromkeys(("VideoObject", "AudioObject", "MediaObject"), _OF_PLAYERS),
    **dict.fromkeys(("CourseOffering", "CourseSection"), _OF_COURSES),
    **{kind: dict[str, str]() for kind in ("Person", "SoftwareApplication", "Session")},
}
_STAFF = re.compile("Instructor|Administrator|ContentDeveloper|TeachingAssistant|Manager|Mentor|Teacher|Designer")
_DURATION = re.compile(r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")


class _Canvas(Struct, gc=False):
    asset_name: str | None = None
    real_user_id: Any = None


class _Details(Struct, rename="camel", gc=False):
    """The extensions that Open edX, UC San Diego's converter for it, and Canvas add."""

    id: Any = None
    new_time: Any = None
    old_time: Any = field(default=None, name="old_time")
    is_part_of: "_Thing" = None
    assignable: "_Thing" = None
    transformer_version: Any = None
    canvas: _Canvas | None = field(default=None, name="com.instructure.canvas")


class _Entity(Struct, rename="camel", gc=False):
    id: str | None = None
    type: str | None = None
    old_id: str | None = field(default=None, name="@id")
    old_type: str | None = field(default=None, name="@type")
    name: str | None = None
    duration: str | float | None = None
    current_time: str | float | None = None
    assignee: "_Thing" = None
    assignable: "_Thing" = None
    score: "_Entity | float | None" = None
    score_given: float | None = None
    max_score: float | None = None
    roles: list[str] | None = None
    search_terms: str | None = None
    query: "_Thing" = None
    extensions: _Details | list[Raw] | None = None


_Thing = _Entity | str | None
"""An entity may be given by its id alone."""


class _Event(Struct, rename="camel", gc=False):
    id: str | None = None
    type: str | None = None
    action: str | None = None
    event_time: str | None = None
    actor: _Thing = None
    object: _Thing = None
    target: _Thing = None
    generated: _Thing = None
    group: _Thing = None
    membership: _Thing = None
    extensions: _Details | list[Raw] | None = None
    old_type: str | None = field(default=None, name="@type")
    data: Raw = Raw()
    """Only an envelope has this."""


_decode, _decode_list = Decoder(_Event, strict=False).decode, Decoder(list[Raw]).decode
_NOTHING, _NO_DETAILS = _Entity(), _Details()


def convert(text: documents.Json) -> Sequence[Act]:
    event = _decode(text)
    if event.data:
        return [act for one in _decode_list(event.data) for act in documents.acts_in(one, convert)]
    act = _act(event)
    act.id = documents.event_id(event.id) if event.id else documents.content_id(act)
    return (act,)


def _act(event: _Event) -> Act:
    if not (event.action and event.actor and event.object):
        kind = event.type or event.old_type
        is_entity = kind and not kind.endswith("Event")
        return (
            Act(reason="describes an entity")
            if is_entity
            else Act(problem="an event needs an actor, action and object")
        )
    actor, thing = _entity(event.actor), _entity(event.object)
    details = _details(thing.extensions)
    if _word(thing.type or thing.old_type) == "Attempt":
        # A marker or a program acts, on a learner's attempt at something.
        actor, thing = _entity(thing.assignee or event.actor), _entity(thing.assignable or details.assignable)
    is_media = (event.type or event.old_type or "").endswith("MediaEvent")
    actions = _OF_PLAYERS if is_media else _BY_TYPE.get(_word(thing.type or thing.old_type), _ACTIONS)
    action, address, generated = actions.get(_word(event.action)), thing.id or thing.old_id, _entity(event.generated)
    terms = _entity(generated.query).search_terms if generated.query else None
    if not terms and not (action and address):
        return Act(reason=NO_STUDY)
    if (learner := _learner(actor)) is None:
        return Act(reason=ANONYMOUS)
    group = _entity(event.group or details.is_part_of)
    course = resource_at(id) if (id := group.id or group.old_id) else None
    if (canvas := _details(actor.extensions).canvas) and canvas.real_user_id:
        return Act(reason=STAFF)  # Acting as the learner
    if event.membership and action != "answer" and _is_staff(_entity(event.membership).roles):
        return Act(learner, action=TEACH, course=course)
    if terms or not address:
        return Act(learner, None, event.event_time, "search", course=course, query=without_address(terms or ""))
    title = thing.name or (details.canvas and details.canvas.asset_name) or None
    act = Act(learner, _resource(address, details), event.event_time, action, None, course, title)
    if actions is _OF_PLAYERS:
        _place(act, event, thing)
    elif event.generated:
        marks = generated.score if isinstance(generated.score, _Entity) else generated
        act.score = fraction(marks.score_given, marks.max_score)
    return act


def _place(act: Act, event: _Event, recording: _Entity) -> None:
    location = _entity(event.target)
    act.length, act.position = _seconds(recording.duration), _seconds(location.current_time)
    if act.action == "seek":
        details = _details(location.extensions)
        # The specification's position is the new one; Open edX gives the old there.
        if details.new_time is None:
            act.position, act.target = _seconds(details.old_time), act.position
        else:
            act.target = _seconds(details.new_time)
    elif act.action == "end" and act.position is None and _details(event.extensions).transformer_version:
        act.action = "complete"  # So Open edX tells a completion from a stop.


def _resource(address: str, details: _Details) -> str:
    resource = resource_at(address)
    if isinstance(details.id, str) and (course := re.search(r"/courses/([^?]+?)/courseware/", address)):
        # UC San Diego's converter gives the page's address, and the block's id aside.
        return ids.edx_block(course[1], "video", details.id)
    return resource


def _learner(actor: _Entity) -> str | None:
    id = actor.id or actor.old_id
    if not id or _word(actor.type or actor.old_type) not in ("Person", "") or id.endswith("/caliper/Person"):
        return None
    if actor.name and id.endswith(f"/u/{actor.name}"):
        return without_address(actor.name)  # An Open edX username
    if id.startswith("urn:instructure:"):
        return ids.from_address(id)
    if "/user/" in id and (moodle := re.search(r"/user/(?:profile|view)\.php\?id=(\d+)", id)):
        return ids.moodle("user", moodle[1])
    return without_address(id)


def _is_staff(roles: list[str] | None) -> bool:
    return bool(roles) and all(_STAFF.search(role) for role in roles or ())


def _entity(thing: _Thing) -> _Entity:
    return _Entity(thing) if isinstance(thing, str) else thing or _NOTHING


def _details(extensions: _Details | list[Raw] | None) -> _Details:
    return extensions if isinstance(extensions, _Details) else _NO_DETAILS


@lru_cache(maxsize=1000)
def _word(term: str | None) -> str:
    """Version 1.0 writes terms as whole addresses."""
    return re.split("[/#]", term or "")[-1]


def _seconds(duration: object) -> float | None:
    if isinstance(duration, float):
        return duration
    if not isinstance(duration, str) or not (found := _DURATION.fullmatch(duration)):
        return None
    days, hours, minutes, seconds = found.groups("0")
    return ((float(days) * 24 + float(hours)) * 60 + float(minutes)) * 60 + float(seconds)


def _recognises(head: Head) -> bool:
    """Many a document mentions Caliper; only its messages have these keys."""
    has = partial(re.search, string=head.text)
    return bool(has(r'"eventTime"\s*:') and has(r'"actor"\s*:') and has('"@context"|"sensor"|"type"')) or bool(
        has(r'"sensor"\s*:') and has(r'"sendTime"\s*:') and has(r'"data"\s*:\s*\[')
    )


FORMAT = FileFormat("Caliper events", _recognises, partial(documents.read, convert))
