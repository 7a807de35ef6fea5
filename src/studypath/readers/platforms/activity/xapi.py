"""xAPI statements, with the video profile and cmi5's progress. Only the fields named here are ever decoded."""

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
    VOID,
    Act,
    fraction,
    mailbox,
    resource_at,
    without_address,
)
from studypath.readers.platforms.base import FileFormat, Head

OWN_HOME_PAGE = "urn:studypath"
"""The name of an account here is a learner's id as it stands."""

_VIDEO = "https://w3id.org/xapi/video/extensions/"
_VERBS = {
    "view": "viewed experienced accessed launched opened read attempted started resumed progressed attended downloaded",
    "watch": "watched listened",
    "answer": "answered evaluated scored failed submitted",
    "complete": "completed passed mastered satisfied",
    "uncomplete": "uncompleted",
    "enrol": "registered enrolled",
    "unenrol": "unregistered unenrolled",
    "play": "played play",
    "pause": "paused",
    "seek": "seeked",
    "save": "bookmarked favorited",
    "like": "liked",
    "dislike": "disliked",
    VOID: "voided",
}
_ACTIONS = {verb: action for action, verbs in _VERBS.items() for verb in verbs.split()}
_OF_PLAYERS = _ACTIONS | {"initialized": "load", "terminated": "pause"}
_OF_PEOPLE = re.compile(r"/user/(?:view|profile)\.php|/message/|(?:user-?)?profile$|/(?:lms|site)$")
_EDX_ANSWER = re.compile(r"\+type@problem\+block@.*_\d+_\d+$")


class _Account(Struct, rename="camel", gc=False):
    name: str | int
    home_page: str = ""


class _Actor(Struct, rename={"type": "objectType"}, gc=False):
    type: str | None = None
    account: _Account | None = None
    mbox: str | None = None
    mbox_sha1sum: str | None = None
    openid: str | None = None


class _Verb(Struct, gc=False):
    id: str


class _Definition(Struct, gc=False):
    type: str | None = None
    name: dict[str, str | None] | None = None


class _Object(Struct, rename={"type": "objectType"}, gc=False):
    id: str | None = None
    type: str | None = None
    definition: _Definition | None = None


class _Extensions(Struct, gc=False):
    time: float | None = field(default=None, name=_VIDEO + "time")
    start: float | None = field(default=None, name=_VIDEO + "time-from")
    target: float | None = field(default=None, name=_VIDEO + "time-to")
    length: float | None = field(default=None, name=_VIDEO + "length")
    progress: float | None = field(default=None, name=_VIDEO + "progress")
    segments: str | None = field(default=None, name=_VIDEO + "played-segments")
    percent: float | None = field(default=None, name="https://w3id.org/xapi/cmi5/result/extensions/progress")
    moodle: Raw = field(default=Raw(), name="http://lrs.learninglocker.net/define/extensions/info")


class _Score(Struct, gc=False):
    scaled: float | None = None
    raw: float | None = None
    min: float | None = None
    max: float | None = None


class _Result(Struct, gc=False):
    score: _Score | None = None
    success: bool | None = None
    extensions: _Extensions | tuple[()] | None = None
    """PHP writes an empty object as an empty array."""


class _Context(Struct, rename={"activities": "contextActivities"}, gc=False):
    activities: Raw = Raw()
    extensions: _Extensions | tuple[()] | None = None


class _Statement(Struct, gc=False):
    id: str | None = None
    actor: Raw = Raw()
    verb: _Verb | None = None
    object: Raw = Raw()
    result: _Result | None = None
    context: _Context | None = None
    timestamp: str | None = None
    stored: str | None = None
    statements: list[Raw] | None = None
    """An LRS's page of results has these, and nothing else."""
    statement: Raw = Raw()
    """Learning Locker's exports wrap each."""


class _Parents(Struct, gc=False):
    parent: list[_Object] | _Object | None = None
    grouping: list[_Object] | _Object | None = None


_decode, _decode_actor = Decoder(_Statement, strict=False).decode, Decoder(_Actor).decode
_decode_object, _decode_parents = Decoder(_Object).decode, Decoder(_Parents | tuple[()] | None).decode
_NO_EXTENSIONS, _NO_RESULT, _NO_CONTEXT = _Extensions(), _Result(), _Context()


def convert(text: documents.Json) -> Sequence[Act]:
    statement = _decode(text)
    if statement.verb is None and (statement.statements is not None or statement.statement):
        inner = [statement.statement] if statement.statements is None else statement.statements
        return [act for one in inner for act in documents.acts_in(one, convert)]
    act = _act(statement)
    if act.action != VOID:
        act.id = documents.event_id(statement.id) if statement.id else documents.content_id(act)
    return (act,)


def _act(statement: _Statement) -> Act:
    if not (statement.actor and statement.verb and statement.object):
        return Act(problem="a statement needs an actor, a verb and an object")
    kind, resource, title, is_recording = _described(bytes(statement.object))
    result, context = statement.result or _NO_RESULT, statement.context or _NO_CONTEXT
    given, setting = result.extensions or _NO_EXTENSIONS, context.extensions or _NO_EXTENSIONS
    length = setting.length or given.length
    action = _action(statement.verb.id, is_recording or length is not None)
    if action == VOID:
        sound = kind == "StatementRef" and resource
        return Act(action=VOID, id=resource) if sound else Act(problem="a voiding statement needs a StatementRef")
    if action is None or kind != "Activity":
        return Act(reason=NO_STUDY)
    if not resource:
        return Act(problem="the activity has no id")
    learner = _learner(bytes(statement.actor), bool(setting.moodle) or resource.startswith("moodle:"))
    if learner is None:
        return Act(reason=ANONYMOUS)
    score = _score(result)
    if action == "answer" and result.score is None and _EDX_ANSWER.search(resource):
        return Act(reason="part of an answer that is counted whole")
    course = _course(bytes(context.activities))
    position = given.start if action == "seek" else given.time
    progress = given.progress if given.percent is None else given.percent / 100
    time = statement.timestamp or statement.stored
    if action == "view" and progress == 1:
        action = "complete"
    return Act(
        learner, resource, time, action, None, course, title, None,
        given.segments, progress, score, position, given.target, length,
    )  # fmt: skip


@lru_cache(maxsize=1000)
def _action(verb: str, of_player: bool) -> str | None:
    """Vocabularies differ in their prefixes far more than in their words."""
    return (_OF_PLAYERS if of_player else _ACTIONS).get(re.split("[/#]", verb.rstrip("/"))[-1].lower())


@lru_cache(maxsize=20_000)
def _described(text: bytes) -> tuple[str, str | None, str | None, bool]:
    """An object's type, id and title, and whether it is a recording."""
    thing = _decode_object(text)
    definition, id = thing.definition or _Definition(), thing.id or ""
    if thing.type == "StatementRef":
        return thing.type, documents.event_id(id), None, False
    if thing.type not in (None, "Activity", "GroupActivity") or _OF_PEOPLE.search(id) or _is(definition, _OF_PEOPLE):
        return "other", None, None, False
    resource = resource_at(id)
    # A post or question is part of its module, whose title it does not bear.
    is_part = resource.startswith("moodle:cm:") and "/view.php" not in id
    title = None if is_part else next(filter(None, (definition.name or {}).values()), None)
    if question := re.search(r"/question/\w+\.php\?(?:.*&)?cmid=(\d+)", id):
        resource, title = ids.moodle("cm", question[1]), None
    return "Activity", resource, title and without_address(title), _is(definition, "/(?:video|audio)$")


def _is(definition: _Definition | None, pattern: str | re.Pattern[str]) -> bool:
    return bool(definition and re.search(pattern, definition.type or ""))


@lru_cache(maxsize=20_000)
def _course(activities: bytes) -> str | None:
    given: Any = _decode_parents(activities or b"null") or _Parents()
    for group in given.parent, given.grouping:
        for one in group if isinstance(group, list) else filter(None, [group]):
            if one.id and _is(one.definition, "/course$"):
                return resource_at(one.id)
    return None


@lru_cache(maxsize=20_000)
def _learner(text: bytes, on_moodle: bool) -> str | None:
    actor = _decode_actor(text)
    if actor.type == "Group":
        return None
    if account := actor.account:
        name = str(account.name).strip()
        if account.home_page == OWN_HOME_PAGE or not name:
            return name or None
        if on_moodle and name.isdecimal():
            return None if name == "0" else ids.moodle("user", name)
        # The form in which Open edX's Caliper events name the same person.
        return mailbox(name) if "@" in name else f"{account.home_page.rstrip('/')}/user/{name}"
    if actor.mbox:
        return mailbox(actor.mbox)
    if actor.mbox_sha1sum:
        return without_address(f"mbox_sha1sum:{actor.mbox_sha1sum.lower()}")
    return without_address(actor.openid) if actor.openid else None


def _score(result: _Result) -> float | None:
    if score := result.score:
        # Moodle's `scaled` runs from -1 to 1 and others' from 0, so the raw score is the safer.
        found = fraction(score.raw, score.max, score.min or 0)
        if found is not None or score.scaled is not None:
            return score.scaled if found is None else found
    return None if result.success is None else float(result.success)


def _recognises(head: Head) -> bool:
    if re.match(r'\s*\{\s*"statements"\s*:\s*\[\s*\]', head.text):
        return True
    return all(re.search(rf'"{key}"\s*:\s*\{{', head.text) for key in ("verb", "actor"))


FORMAT = FileFormat("xAPI statements", _recognises, partial(documents.read, convert))
