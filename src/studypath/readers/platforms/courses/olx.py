"""Open edX's course exports (OLX). Of a problem only the name is taken, since its markup holds the answers."""

import re
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from lxml import etree

from studypath.readers.base import InputFile, Skipped
from studypath.readers.platforms import ids
from studypath.readers.platforms.courses.files import MAX_DEPTH, Damaged, Element, Package, decoded, moment, number
from studypath.readers.platforms.courses.gates import HIDDEN, SOME_ONLY, STAFF_ONLY, Gate, after, all_of, withheld_if
from studypath.readers.platforms.courses.outline import (
    COURSE,
    DOCUMENT,
    EXERCISE,
    MODULE,
    QUIZ,
    TOOL,
    VIDEO,
    Attachment,
    Course,
    Medium,
    Part,
    Remainder,
)  # fmt: skip
from studypath.readers.platforms.courses.pages import add_page, plain, segments_of, video_address, web_address

_UNITS = {"vertical", "unit"}
_CONTAINERS = {"course", "chapter", "sequential", "videosequence", "problemset", "wrapper", *_UNITS}
_WITHHOLDING = {"split_test": SOME_ONLY, "conditional": "shown on a condition"}
_POOLS = {"library_content", "randomize", "itembank"}
_VIDEOS = {"video", "videoalpha"}
_TASKS = {"problem", "openassessment", "drag-and-drop-v2", "edx_sga", "annotatable", "combinedopenended", *_POOLS}
_SETTINGS = {"wiki", "textbook", "show"}
_CONTROLS = {"discussion", "done", "poll", "poll_question", "survey", "word_cloud", "feedback"}
_EXAMS = ("is_time_limited", "is_proctored_enabled", "is_proctored_exam")
_DEFAULT_NAMES = {
    "video",
    "video alpha",
    "problem",
    "blank problem",
    "blank advanced problem",
    "text",
    "raw html",
    "unit",
}


class _Block(NamedTuple):
    element: Element
    type: str
    name: str
    settings: Mapping[str, Any]


def read(folder: InputFile) -> Course:
    return _Export(Package(folder)).course()


def skip_library(folder: InputFile) -> Skipped:
    return Skipped(folder.name, "an Open edX content library, which learners see only through a course")


class _Export:
    def __init__(self, package: Package) -> None:
        self._package, self._remainder = package, Remainder()
        self._pointer = package.xml("course.xml")
        self._key = "/".join(self._pointer.get(name, "course") for name in ("org", "course", "url_name"))
        run = self._pointer.get("url_name")
        # A policy that cannot be read may keep blocks from learners, so it must not count as an empty one.
        names = (f"policies/{run}/policy.json", f"policies/{run}.json")
        filled = (name for name in names if (path := package.find(name)) and path.stat().st_size > len("{}"))
        policy: object = next((decoded(package.text(name)) for name in filled), {})
        if not isinstance(policy, dict):
            raise Damaged(f"policies/{run}/policy.json is not valid JSON")
        self._policy = policy
        self._seen: set[str] = set()
        self._static = {_as_linked(path.name): path.name for path in (package.root / "static").glob("*")}

    def course(self) -> Course:
        block = self._block(self._pointer, "course")
        root = self._part(block, None, 0)[0]
        root.id, root.kind, root.aliases = ids.edx_course(self._key), COURSE, [self._key, root.id]
        root.description = plain(self._package.text("about/short_description.html"))
        required = block.settings.get("pre_requisite_courses")
        earlier = [after(ids.edx_course(str(key))) for key in required] if isinstance(required, list) else []
        root.gate = all_of(root.gate, *earlier)
        self._remainder.ignored["drafts"] += len(list(self._package.root.glob("drafts/*/*.xml")))
        return Course(root, self._remainder)

    def _block(self, element: Element, fallback: str) -> _Block:
        """A tag with little more than a name points to the file that defines the block."""
        type, name = str(element.tag), element.get("url_name") or fallback
        file = f"{type}/{name.replace(':', '/')}.xml"
        bare = not len(element) and not (element.text or "").strip()
        if bare and set(element.keys()) <= {"url_name", "xblock-family", "org", "course"} and element.get("url_name"):
            known = type in _CONTAINERS or type in _VIDEOS or type in ("html", "problem")
            element = self._package.xml(file) if known or self._package.find(file) else element
        settings = {str(key): decoded(value) for key, value in element.items()}
        # These may look like numbers, and are none.
        settings |= {key: text for key in ("display_name", "filename", "sub") if (text := element.get(key))}
        policy = self._policy.get(f"{type}/{name}")
        return _Block(element, type, name, settings | (policy if isinstance(policy, dict) else {}))

    def _part(self, block: _Block, above: str | None, depth: int) -> list[Part]:
        """The block, and after a unit that has text of its own, the videos and problems in it."""
        type = "video" if block.type in _VIDEOS else block.type
        name = str(block.settings.get("display_name") or "").strip()
        title = above or name if not name or name.lower() in _DEFAULT_NAMES else name
        kind = EXERCISE if type in _TASKS else {"video": VIDEO, "html": DOCUMENT}.get(type, TOOL)
        part = Part(ids.edx_block(self._key, type, block.name), kind, title, gate=_gate(block.settings))
        if re.fullmatch("[0-9a-f]{32}", block.name):
            part.aliases.append(block.name)
        if type == "video":
            self._video(part, block)
        elif type == "html":
            add_page(part, self._html(block), self._asset)
        elif type in _POOLS:
            names = [(str(one.tag), own) for one in block.element if (own := one.get("url_name"))]
            part.aliases += [ids.edx_block(self._key, *name) for name in names]
            self._remainder.ignored["problems drawn at random, which count as their pool"] += len(names)
        elif type in _CONTAINERS or type in _WITHHOLDING:
            return self._container(part, block, depth)
        return [part]

    def _container(self, part: Part, block: _Block, depth: int) -> list[Part]:
        if depth > MAX_DEPTH or part.id in self._seen:
            raise Damaged(f"{block.type}/{block.name}.xml is used twice or nested more than {MAX_DEPTH} deep")
        self._seen.add(part.id)
        part.kind, part.gate = MODULE, all_of(part.gate, Gate(withheld=_WITHHOLDING.get(block.type)))
        for at, element in enumerate(block.element):
            if element.tag in _CONTROLS:
                self._remainder.ignored["discussions, polls and buttons within units"] += 1
            elif element.tag not in _SETTINGS:
                with self._remainder.apart():
                    self._add(part, self._block(element, f"{block.name}_{at}"), depth, block.type in _UNITS)
        if any(_is_on(block.settings.get(name)) for name in _EXAMS):
            part.kind, part.pages, part.media, inner = QUIZ, [], [], Gate(withheld="inside a timed exam")
        elif block.type in _UNITS and (part.media or any(map(segments_of, part.pages))):
            part.kind, inner = DOCUMENT, part.gate
        else:
            return [part]
        # Only what has no parts is offered to learners.
        following, part.parts = part.parts, []
        for one in following:
            one.gate = all_of(one.gate, part.gate, inner)
        return [part, *following]

    def _add(self, whole: Part, block: _Block, depth: int, in_unit: bool) -> None:
        first, *following = self._part(block, whole.title, depth + 1)
        released = replace(first.gate, opens=None) == Gate() and (first.gate.opens or 0) < time.time()
        if block.type == "html" and released and in_unit:
            whole.pages += first.pages
            whole.media += first.media
            whole.aliases += [first.id, *first.aliases]
            self._remainder.ignored["blocks of text, which went to their unit"] += 1
        else:
            whole.parts += [first, *following]

    def _html(self, block: _Block) -> str:
        if name := block.settings.get("filename"):
            return self._package.text(f"html/{name}.html")
        # Markup that is written as text, or in CDATA, is HTML too.
        inner = (etree.tostring(one, encoding="unicode", method="html") for one in block.element)
        return (block.element.text or "") + "".join(inner)

    def _asset(self, address: str) -> Attachment | None:
        found = re.match(r"/?(?:static/|asset-v1:.*block@|c4x/.*/asset/)([^?#]+)", address)
        name = self._static.get(_as_linked(found[1]), found[1]) if found else ""
        path = self._package.find(f"static/{name}")
        return Attachment(path, PurePosixPath(name).name) if path else None

    def _video(self, part: Part, block: _Block) -> None:
        settings, element = block.settings, block.element
        speeds = re.search(r"1\.0+:([\w-]+)", element.get("youtube", ""))
        tube = element.get("youtube_id_1_0") or (speeds[1] if speeds else None)
        listed = settings.get("html5_sources")
        sources = [*map(str, listed if isinstance(listed, list) else [])]
        sources += [one.get("src") or one.get("url") or "" for one in element.iter("source", "encoded_video")]
        part.url = video_address(f"https://youtu.be/{tube}") or next(filter(None, map(web_address, sources)), None)
        part.start, part.end = _seconds(settings.get("start_time")), _seconds(settings.get("end_time"))
        part.duration = next((number(one.get("duration")) for one in element.iter("video_asset")), None)
        organisation, course, _ = (re.sub(r"[^\w-]", "_", name) for name in self._key.split("/", 2))
        part.aliases.append(f"i4x-{organisation}-{course}-{block.type}-{block.name}")
        transcripts = {one.get("language", ""): one.get("src") for one in element.iterfind("transcript")}
        for one in element.iterfind("video_asset/transcripts/transcript"):
            language = one.get("language_code", "")
            transcripts.setdefault(language, f"{settings.get('edx_video_id')}-{language}.{one.get('file_format')}")
        transcripts |= given if isinstance(given := settings.get("transcripts"), dict) else {}
        names = [transcripts.pop("en", None), *(f"subs_{id}.srt.sjson" for id in (settings.get("sub"), tube) if id)]
        captions = (self._asset(f"/static/{name}") for name in (*names, *transcripts.values()) if name)
        file = next(filter(None, map(self._asset, sources)), None)
        part.media = [Medium(file, part.url, next(filter(None, captions), None))]


def _gate(settings: Mapping[str, Any]) -> Gate:
    groups = settings.get("group_access")
    return all_of(
        withheld_if(_is_on(settings.get("visible_to_staff_only")), STAFF_ONLY),
        withheld_if(_is_on(settings.get("hide_from_toc")), HIDDEN),
        withheld_if(any(groups.values()) if isinstance(groups, dict) else groups, SOME_ONLY),
        Gate(opens=moment(settings.get("start"))),
        Gate(closes=moment(settings.get("due")) if _is_on(settings.get("hide_after_due")) else None),
    )


def _is_on(setting: object) -> bool:
    return str(setting).lower() in ("true", "1")


def _seconds(clock: object) -> float | None:
    parts = reversed(str(clock).split(":")[-3:])
    return sum((number(part) or 0) * 60**place for place, part in enumerate(parts)) or None


def _as_linked(name: str) -> str:
    """Links to a file have underscores for its spaces and marks."""
    return re.sub(r"%20|[^\w.-]", "_", name)
