"""Open edX tracking logs, in both their shapes. Only the fields named here are ever decoded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from studypath.readers.base import Batch, InputFile, Reading
from studypath.readers.options import ReadOptions
from studypath.readers.platforms import ids
from studypath.readers.platforms.activity import documents
from studypath.readers.platforms.activity.acts import (
    ANONYMOUS,
    NO_STUDY,
    TEACH,
    Act,
    fraction,
    staff_first,
    without_address,
)
from studypath.readers.platforms.base import FileFormat, Head, batch_of
from studypath.readers.scratch import Scratch

_NAMES = {
    "load": "load_video edx.video.loaded",
    "play": "play_video edx.video.played",
    "pause": "pause_video edx.video.paused",
    "seek": "seek_video edx.video.position.changed edx.video.seeked",
    "end": "stop_video edx.video.stopped",
    "complete": "complete_video edx.video.completed edx.completion.block_completion.changed",
    "answer": "problem_check",
    "enrol": "edx.course.enrollment.activated",
    "unenrol": "edx.course.enrollment.deactivated",
    "view": "seq_goto seq_next seq_prev edx.ui.lms.sequence.tab_selected edx.ui.lms.sequence.next_selected "
    "edx.ui.lms.sequence.previous_selected",
    "save": "edx.bookmark.added",
    "search": "edx.course.search.initiated",
    TEACH: "list-students list-staff list-instructors dump-grades rescore-all-submissions reset-all-attempts "
    "edx.instructor.report.requested edx.instructor.report.downloaded",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}
_BLOCK_TYPES = {"view": "sequential", "answer": "problem"}
_STAFF_PAGE = re.compile(r"/instructor/api/|^/preview/xblock/|^/xblock/container/")

_REQUEST, _OTHER, _ANONYMOUS = ((Act(reason=reason),) for reason in ("a page request", NO_STUDY, ANONYMOUS))


class _Context(Struct, gc=False):
    course_id: str | None = None
    user_id: int | str | None = None
    username: str | None = None
    event_source: str | None = None


class _Line(Struct, gc=False):
    username: str | None = None
    event_type: str | None = None
    name: str | None = None
    event_source: str | None = None
    time: str | None = None
    timestamp: str | None = None
    context: _Context | None = None
    event: Raw = Raw()
    data: Raw = Raw()


class _Payload(Struct, gc=False):
    id: str | None = None
    module_id: str | None = None
    block_id: str | None = None
    problem_id: str | None = None
    component_usage_id: str | None = None
    course_id: str | None = None
    user_id: int | str | None = None
    position: float | None = field(default=None, name="currentTime")
    current_time: float | None = None
    old_time: float | None = None
    new_time: float | None = None
    duration: float | None = None
    completion: float | None = None
    grade: float | None = None
    max_grade: float | None = None
    search_term: str | None = None


_decode, _decode_payload = Decoder(_Line, strict=False).decode, Decoder(_Payload, strict=False).decode
_decode_either = Decoder(_Payload | str | list[Raw] | None, strict=False).decode
_course, _block = lru_cache(10_000)(ids.edx_course), lru_cache(100_000)(ids.edx_block)
_NO_CONTEXT = _Context()


class _Log:
    def __init__(self) -> None:
        self._usernames: dict[int | str, str] = {}

    def convert(self, text: documents.Json) -> Sequence[Act]:
        line = _decode(text)
        name = line.event_type or line.name or ""
        action = _ACTIONS.get(name) or _ACTIONS.get(line.name or "")
        if action is None:
            if not name.startswith("/"):
                return _OTHER
            if not _STAFF_PAGE.search(name):
                return _REQUEST
            action = TEACH
        context = line.context or _NO_CONTEXT
        if not (learner := line.username or context.username):
            learner = _numbered(context.user_id) if context.user_id else None
        else:
            learner = without_address(learner)
            if context.user_id:
                self._usernames.setdefault(context.user_id, learner)
        if action == TEACH:
            course = context.course_id and _course(context.course_id)
            return (Act(learner, action=TEACH, course=course),) if learner and course else _REQUEST
        if action == "answer" and (line.event_source or context.event_source) == "browser":
            return (Act(reason="the browser's copy of an answer"),)
        payload = _decode_either(line.event or line.data or b"null")
        if isinstance(payload, str):
            payload = _decode_payload(payload) if payload.startswith("{") else None
        if not isinstance(payload, _Payload):
            return (Act(problem=f"{name[:60]} has no details"),)
        if payload.user_id and str(payload.user_id) != str(context.user_id):
            learner = _numbered(payload.user_id)  # Staff or a task did it for them.
        return (_act(learner, action, line.time or line.timestamp, context, payload),) if learner else _ANONYMOUS

    def with_aliases(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """Some lines give a person's number alone. The aliases come as soon as their lines have been read."""
        told = 0
        for batch in batches:
            fresh = list(islice(self._usernames.items(), told, None))
            told += len(fresh)
            if fresh:
                rows = [{"learner": name, "alias": _numbered(number)} for number, name in fresh]
                yield batch_of("learner_aliases", rows, derived=True, done=batch.done)
            yield batch


def _act(learner: str, action: str, time: str | None, context: _Context, payload: _Payload) -> Act:
    key = payload.course_id or context.course_id
    course = _course(key) if key else None
    if action == "search":
        query = without_address((payload.search_term or "").strip())
        return Act(learner, None, time, action, course=course, query=query) if query else _OTHER[0]
    if action in ("enrol", "unenrol"):
        return Act(learner, course, time, action, None, course) if course else Act(problem="no course is named")
    name = payload.id or payload.block_id or payload.problem_id or payload.module_id or payload.component_usage_id
    if not name or not (course or "block-v1:" in name):
        return Act(problem="no block of a course is named")
    act = Act(learner, _block(course or "", _BLOCK_TYPES.get(action, "video"), name), time, action, None, course)
    act.length, act.target = payload.duration, payload.new_time
    position = payload.current_time if payload.position is None else payload.position
    act.position = payload.old_time if action == "seek" else position
    if action == "answer":
        act.score = fraction(payload.grade, payload.max_grade)
    elif payload.completion is not None and payload.completion < 1:
        act.action, act.progress = "view" if payload.completion > 0 else "uncomplete", payload.completion
    return act


def _numbered(user: int | str) -> str:
    return f"edx:user:{without_address(str(user))}"


def _recognises(head: Head) -> bool:
    shapes = ("event_type", "event_source", "event"), ("name", "timestamp", "data", "context", "course_id|org_id")
    return any(documents.has_keys(head.text, *keys) for keys in shapes)


def _read(file: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading]:
    log = _Log()
    for reading in documents.read(log.convert, file, options, scratch):
        yield replace(reading, batches=log.with_aliases(staff_first(reading.batches)))


FORMAT = FileFormat("Open edX tracking log", _recognises, _read)
