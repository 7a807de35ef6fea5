"""Caliper 1.0 to 1.2, as envelopes or bare events."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec import Raw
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
from studypath.readers.platforms.activity.caliper_fields import Details, Entity, Message, Thing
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


class _Described(NamedTuple):
    resource: str | None
    title: str | None
    length: float | None
    course: str | None
    learner: str | None
    """Whose attempt it is."""
    actions: dict[str, str]


_decode_thing = Decoder(Thing, strict=False).decode
_decode, _decode_list = Decoder(Message, strict=False).decode, Decoder(list[Raw]).decode
_NOTHING, _NO_DETAILS = Entity(), Details()


def convert(text: documents.Json) -> Sequence[Act]:
    event = _decode(text)
    if event.data:
        return [act for one in _decode_list(event.data) for act in documents.acts_in(one, convert)]
    act = _act(event)
    act.id = documents.event_id(event.id) if event.id else documents.content_id(act)
    return (act,)


def _act(event: Message) -> Act:
    kind = event.type or event.old_type or "Event"
    if not (event.action and event.actor and event.object):
        if not kind.endswith("Event"):
            return Act(reason="describes an entity")
        return Act(problem="an event needs an actor, an action and an object")
    thing, generated = _described(bytes(event.object)), event.generated
    actions = _OF_PLAYERS if kind.endswith("MediaEvent") else thing.actions
    action = actions.get(_word(event.action)) if thing.resource else None
    terms = generated and _entity(_entity(generated).query).search_terms
    if not (action or terms):
        return Act(reason=NO_STUDY)
    learner, in_disguise = _actor(bytes(event.actor))
    if (learner := thing.learner or learner) is None:
        return Act(reason=ANONYMOUS)
    if in_disguise:
        return Act(reason=STAFF)
    course = _course(bytes(event.group)) or thing.course
    if not thing.learner and _is_staff(bytes(event.membership)):
        return Act(learner, action=TEACH, course=course)
    if terms:
        return Act(learner, None, event.event_time, "search", course=course, query=without_address(terms))
    act = Act(learner, thing.resource, event.event_time, action, None, course, thing.title)
    if actions is _OF_PLAYERS:
        act.length = thing.length
        _place(act, event)
    elif isinstance(generated, Entity):
        marks = generated.score if isinstance(generated.score, Entity) else generated
        act.score = fraction(marks.score_given, marks.max_score)
    return act


# A log names the same things again and again, so each is decoded once.
@lru_cache(maxsize=20_000)
def _described(text: bytes) -> _Described:
    thing, learner = _decoded(text), None
    details = _details(thing.extensions)
    if _type(thing) == "Attempt":
        # A marker or a program acts, on a learner's attempt at something.
        learner = _learner(_entity(thing.assignee or details.assignee))
        thing = _entity(thing.assignable or details.assignable)
    address, title = thing.id or thing.old_id, thing.name or (details.canvas and details.canvas.asset_name)
    return _Described(
        resource=_resource(address, details) if address else None,
        title=without_address(title) if title else None,
        length=_seconds(thing.duration),
        course=_course_of(_entity(details.is_part_of)),
        learner=learner,
        actions=_BY_TYPE.get(_type(thing), _ACTIONS),
    )


@lru_cache(maxsize=20_000)
def _actor(text: bytes) -> tuple[str | None, bool]:
    """The learner, and whether someone else is acting as them."""
    actor = _decoded(text)
    canvas = _details(actor.extensions).canvas
    return _learner(actor), bool(canvas and canvas.real_user_id)


@lru_cache(maxsize=20_000)
def _course(group: bytes) -> str | None:
    return _course_of(_decoded(group))


def _course_of(group: Entity) -> str | None:
    return resource_at(id) if (id := group.id or group.old_id) else None


def _place(act: Act, event: Message) -> None:
    location = _entity(event.target)
    act.position = _seconds(location.current_time)
    if act.action == "seek":
        details = _details(location.extensions)
        # The specification's position is the new one; Open edX gives the old there.
        if details.new_time is None:
            act.position, act.target = _seconds(details.old_time), act.position
        else:
            act.target = _seconds(details.new_time)
    elif act.action == "end" and act.position is None and _details(event.extensions).transformer_version:
        act.action = "complete"  # So Open edX tells a completion from a stop.


def _resource(address: str, details: Details) -> str:
    resource = resource_at(address)
    if isinstance(details.id, str) and (course := re.search(r"/courses/([^?]+?)/courseware/", address)):
        # UC San Diego's converter gives the page's address, and the block's id aside.
        return ids.edx_block(course[1], "video", details.id)
    return resource


def _learner(actor: Entity) -> str | None:
    id = actor.id or actor.old_id
    if not id or _type(actor) not in ("Person", "") or id.endswith("/caliper/Person"):
        return None
    if actor.name and id.endswith(f"/u/{actor.name}"):
        return without_address(actor.name)  # An Open edX username
    if id.startswith("urn:instructure:"):
        return ids.from_address(id)
    if "/user/" in id and (moodle := re.search(r"/user/(?:profile|view)\.php\?id=(\d+)", id)):
        return ids.moodle("user", moodle[1])
    return without_address(id)


@lru_cache(maxsize=20_000)
def _is_staff(membership: bytes) -> bool:
    roles = _decoded(membership).roles or ()
    return bool(roles) and all(map(_STAFF.search, roles))


def _decoded(text: bytes) -> Entity:
    return _entity(_decode_thing(text or b"null"))


def _type(entity: Entity) -> str:
    return _word(entity.type or entity.old_type)


def _entity(thing: Thing) -> Entity:
    return Entity(thing) if isinstance(thing, str) else thing or _NOTHING


def _details(extensions: Details | list[Raw] | None) -> Details:
    return extensions if isinstance(extensions, Details) else _NO_DETAILS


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
    is_event = documents.has_keys(head.text, "eventTime", "actor", "action", "object")
    return is_event or documents.has_keys(head.text, "sensor", "sendTime", "data")


FORMAT = FileFormat("Caliper events", _recognises, partial(documents.read, convert))
