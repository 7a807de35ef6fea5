"""Moodle's backups, from version 2.0 on. Users, their work and the question bank are never opened."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import NamedTuple
from urllib.parse import unquote

from studypath.readers.base import InputFile
from studypath.readers.platforms import ids
from studypath.readers.platforms.courses.availability import Availability
from studypath.readers.platforms.courses.files import Damaged, Element, Package, number, text_of
from studypath.readers.platforms.courses.gates import HIDDEN, Gate, all_of, withheld_if
from studypath.readers.platforms.courses.outline import (
    COURSE,
    DISCUSSION,
    DOCUMENT,
    EXERCISE,
    LINK,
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
from studypath.readers.platforms.courses.pages import Finder, add_media, add_page, plain, video_address, web_address

_KINDS = {
    **dict.fromkeys(("page", "book", "resource", "folder", "label", "imscp", "glossary", "wiki"), DOCUMENT),
    **dict.fromkeys(("assign", "assignment", "workshop", "h5pactivity", "hvp", "journal"), EXERCISE),
    **dict.fromkeys(("forum", "chat", "hsuforum"), DISCUSSION),
    "quiz": QUIZ,
    "url": LINK,
    "lesson": "lesson",
    "scorm": "lesson",
    "subsection": MODULE,
}
_OPENS = ("timeopen", "allowsubmissionsfromdate", "available", "timeavailable")
_CLOSES = ("timeclose", "cutoffdate", "deadline")
_HANDED_OUT = {("mod_resource", "content"), ("mod_folder", "content"), ("mod_assign", "introattachment")}
_OWN_FILE = "@@PLUGINFILE@@"
_CONTENT_PAGE = "20"


class _File(NamedTuple):
    area: tuple[str | None, str | None]
    item: str | None
    place: str
    blob: str
    main: bool


def read(folder: InputFile) -> Course:
    return _Backup(Package(folder)).course()


class _Backup:
    def __init__(self, package: Package) -> None:
        self._package, self._remainder = package, Remainder()
        self._about = package.xml("moodle_backup.xml")
        self._site = web_address(self._fact("original_wwwroot"))
        self._activities = {text_of(one, "moduleid"): one for one in self._about.iterfind(".//activities/activity")}
        self._availability = Availability(dict(self._grade_items()))
        self._files = _files(package)
        self._absent = 0
        self._subsections: dict[str | None, Element] = {}

    def course(self) -> Course:
        settings, id = self._package.optional_xml("course/course.xml"), self._fact("original_course_id") or "0"
        title = text_of(settings, "fullname") or self._fact("original_course_fullname")
        root = Part(ids.moodle("course", id), COURSE, title, plain(text_of(settings, "summary")))
        root.url, root.tags, root.stub = self._url(f"course/view.php?id={id}"), _tags(settings), not len(settings)
        hidden = withheld_if(text_of(settings, "visible") == "0", HIDDEN)
        root.gate = all_of(hidden, Gate(opens=number(self._fact("original_course_startdate"))))
        root.parts = list(self._sections(settings))
        # The backup of one activity names its section and no more.
        if self._about.find(".//sections/section") is None:
            for module, entry in list(self._activities.items()):
                section = Part(ids.moodle("section", text_of(entry, "sectionid") or 0), MODULE, title, stub=True)
                self._add_activity(section, module)
                root.parts.append(section)
        self._remainder.ignored["activities that no section shows"] += len(self._activities)
        if self._absent:
            self._remainder.notes.append(f"Files that the backup lists but does not hold: {self._absent:,}.")
        chosen = (one for one in self._about.iter("setting") if text_of(one, "value") == "0")
        partial = any((text_of(one, "name") or "").endswith(("_included", "activities")) for one in chosen)
        source = self._fact("original_site_identifier_hash") or self._site or ""
        return Course(root, self._remainder, source, not root.stub and not partial)

    def _fact(self, name: str) -> str | None:
        return text_of(self._about, f"information/{name}")

    def _url(self, page: str) -> str | None:
        return self._site and f"{self._site.rstrip('/')}/{page}"

    def _grade_items(self) -> Iterator[tuple[str, str]]:
        for module, entry in self._activities.items():
            # A condition on a grade that cannot be traced withholds its activity.
            with suppress(Damaged):
                references = self._package.xml(f"{text_of(entry, 'directory')}/grades.xml")
                yield from ((item.get("id", ""), module or "") for item in references.iter("grade_item"))

    def _sections(self, settings: Element) -> Iterator[Part]:
        sections = []
        for entry in self._about.iterfind(".//sections/section"):
            with self._remainder.apart():
                sections.append(self._package.xml(f"{text_of(entry, 'directory')}/section.xml"))
        self._subsections = {text_of(one, "itemid"): one for one in sections if text_of(one, "component")}
        shown = number(text_of(settings, "numsections"))
        for section in sorted(sections, key=_place):
            if not text_of(section, "component"):
                part = self._section(section, settings.get("contextid"))
                part.gate = all_of(part.gate, withheld_if(shown and _place(section) > shown, HIDDEN))
                yield part

    def _section(self, section: Element, context: str | None) -> Part:
        place = int(_place(section))
        title = text_of(section, "name") or (f"Section {place}" if place else "General")
        part = Part(ids.moodle("section", section.get("id", "")), MODULE, title, gate=self._availability.gate(section))
        part.url = self._url(f"course/view.php?id={self._fact('original_course_id')}&section={place}")
        add_page(part, text_of(section, "summary"), self._finder(context, "section", section.get("id")))
        for module in (text_of(section, "sequence") or "").split(","):
            self._add_activity(part, module.strip())
        return part

    def _add_activity(self, section: Part, module: str | None) -> None:
        if (entry := self._activities.pop(module, None)) is None:
            return
        type, directory = text_of(entry, "modulename") or "", text_of(entry, "directory")
        if type == "qbank":
            self._remainder.ignored["question banks"] += 1
            return
        with self._remainder.apart():
            settings = self._package.xml(f"{directory}/module.xml")
            activity = self._package.xml(f"{directory}/{type}.xml")
            part = Part(ids.moodle("cm", module or ""), _KINDS.get(type, TOOL), text_of(activity, "*/name"))
            part.url, part.tags = self._url(f"mod/{type}/view.php?id={module}"), _tags(settings)
            opens, closes = ([number(text_of(activity, f"*/{name}")) for name in names] for names in (_OPENS, _CLOSES))
            dates = Gate(opens=next(filter(None, opens), None), closes=next(filter(None, closes), None))
            part.gate = all_of(self._availability.gate(settings), dates)
            if number(text_of(settings, "completion")):
                self._availability.previous = module
            self._fill(part, type, activity)
            if type != "label" or part.media:
                section.parts.append(part)
            elif part.gate == Gate():
                section.pages += part.pages
                self._remainder.ignored["labels, whose text went to their section"] += 1
            else:
                self._remainder.ignored["labels that are hidden or restricted"] += 1

    def _fill(self, part: Part, type: str, activity: Element) -> None:
        context, intro = activity.get("contextid"), text_of(activity, "*/intro")
        if type in ("label", "assign", "assignment"):
            add_page(part, intro, self._finder(context, "intro"))
        else:
            part.description = plain(intro)
        if type == "label":
            part.url = None
        elif type == "page":
            add_page(part, text_of(activity, "*/content"), self._finder(context, "content"))
        elif type == "url":
            address = text_of(activity, "*/externalurl") or ""
            part.url = web_address(address) or part.url
            part.kind, part.media = (VIDEO, [Medium(url=part.url)]) if video_address(address) else (LINK, [])
        elif type == "subsection" and (inner := self._subsections.pop(activity.get("id"), None)) is not None:
            section = self._section(inner, self._fact("original_course_contextid"))
            part.url, part.gate, part.pages = section.url, all_of(part.gate, section.gate), section.pages
            part.parts, part.aliases = section.parts, [section.id]
        for area, id, title, page in _chapters(type, activity):
            add_page(part, f"<h2>{escape(title or '')}</h2>{page or ''}", self._finder(context, area, id))
        handed_out = [file for file in self._files[context] if file.area in _HANDED_OUT]
        handed_out.sort(key=lambda file: (not file.main, file.place))
        # A resource shows its main file. The others serve it, or are earlier uploads.
        shown = handed_out[:1] if type == "resource" else handed_out
        part.media += [Medium(file) for file in map(self._attachment, shown) if file]
        if part.kind == DOCUMENT and type != "label":
            add_media(part, intro, self._finder(context, "intro"))

    def _finder(self, context: str | None, area: str, item: str | None = None) -> Finder:
        files = {one.place: one for one in self._files[context] if one.area[1] == area and item in (None, one.item)}

        def find(address: str) -> Attachment | None:
            file = files.get(unquote(address.removeprefix(_OWN_FILE).partition("?")[0]))
            return self._attachment(file) if file and address.startswith(_OWN_FILE) else None

        return find

    def _attachment(self, file: _File) -> Attachment | None:
        path = self._package.find(f"files/{file.blob[:2]}/{file.blob}")
        self._absent += path is None
        return Attachment(path, file.place.lstrip("/")) if path else None


def _files(package: Package) -> defaultdict[str | None, list[_File]]:
    """By their context. A name of `.` is a folder."""
    files = defaultdict(list)
    for file in package.optional_xml("files.xml").iterfind("file"):
        if (name := text_of(file, "filename")) != ".":
            area = text_of(file, "component"), text_of(file, "filearea")
            place, blob = f"{text_of(file, 'filepath') or '/'}{name}", text_of(file, "contenthash") or ""
            main = bool(number(text_of(file, "sortorder")))
            files[text_of(file, "contextid")].append(_File(area, text_of(file, "itemid"), place, blob, main))
    return files


def _chapters(type: str, activity: Element) -> Iterator[tuple[str, str | None, str | None, str | None]]:
    """The file area, id, title and text of a book's chapters, and of those pages of a lesson that ask nothing."""
    if type == "book":
        under_hidden = False
        for chapter in sorted(activity.iter("chapter"), key=lambda one: number(text_of(one, "pagenum")) or 0):
            hidden = text_of(chapter, "hidden") == "1"
            under_hidden = under_hidden if text_of(chapter, "subchapter") == "1" else hidden
            if not hidden and not under_hidden:
                yield "chapter", chapter.get("id"), text_of(chapter, "title"), text_of(chapter, "content")
    elif type == "lesson" and text_of(activity, "*/usepassword") != "1":
        for page in activity.iterfind("*/pages/page"):
            if text_of(page, "qtype") == _CONTENT_PAGE:
                yield "page_contents", page.get("id"), text_of(page, "title"), text_of(page, "contents")


def _place(section: Element) -> float:
    return number(text_of(section, "number")) or 0


def _tags(element: Element) -> list[str]:
    return [name for tag in element.iterfind("tags/tag") if (name := text_of(tag, "rawname") or text_of(tag, "name"))]
