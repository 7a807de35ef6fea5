"""Common Cartridges and other IMS content packages. The questions of assessments are never taken."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote

from studypath.readers.base import InputFile
from studypath.readers.platforms import ids
from studypath.readers.platforms.courses import canvas
from studypath.readers.platforms.courses.files import Element, Package, moment, text_of
from studypath.readers.platforms.courses.gates import HIDDEN, STAFF_ONLY, Gate, all_of, withheld_if
from studypath.readers.platforms.courses.manifest import PAGE_SUFFIXES, Manifest
from studypath.readers.platforms.courses.outline import (
    COURSE,
    DISCUSSION,
    DOCUMENT,
    EXERCISE,
    MODULE,
    QUIZ,
    TOOL,
    Attachment,
    Course,
    Medium,
    Part,
    Remainder,
)  # fmt: skip
from studypath.readers.platforms.courses.pages import add_page, plain, tree_of, web_address

_FILE_BASE = re.compile(r"\$IMS[-_]CC[-_]FILEBASE\$/?([^?#]*)")
_SETTINGS = ("assessment_meta.xml", "assignment_settings.xml")


def read(folder: InputFile) -> Course:
    return _Cartridge(Manifest(Package(folder))).course()


def _is_decoration(address: str) -> bool:
    return address.lower().endswith((".css", ".js", ".gif", ".jpeg", ".jpg", ".png", ".svg"))


class _Cartridge:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest, self._package, self._remainder = manifest, manifest.package, Remainder()
        self._resources = manifest.resources
        self._settings = self._package.optional_xml("course_settings/course_settings.xml")
        self._modules = self._package.optional_xml("course_settings/module_meta.xml")
        self._from_canvas = (self._package.root / "course_settings").is_dir()
        self._files = canvas.Files(self._package)
        self._course = f"cartridge:{manifest.root.get('identifier', '')}"
        self._by_file = {self._package.find(manifest.address(one)): id for id, one in self._resources.items()}
        self._listed = {item.get("identifierref") for item in manifest.root.iter("item")}
        self._listed |= {text_of(item, "identifierref") for item in self._modules.iter("item")}
        self._linked: set[str] = set()

    def course(self) -> Course:
        described, top = partial(self._manifest.metadata, self._manifest.root), self._manifest.organisation
        title = text_of(self._settings, "title") or next(iter(described("title")), None) or text_of(top, "title")
        root = Part(self._course, COURSE, title, next(iter(described("description")), None), tags=described("keyword"))
        root.gate = Gate(opens=moment(text_of(self._settings, "start_at")))
        context = self._package.optional_xml("course_settings/context.xml")
        if number := text_of(context, "course_id"):
            root.id = ids.canvas("course", number)
        if len(self._modules):
            root.parts = list(canvas.modules(self._modules, self._content, self._remainder))
        elif top is not None:
            # A cartridge has one nameless item around all others.
            items = top.findall("item")
            wrapped = len(items) == 1 and not items[0].get("identifierref") and not text_of(items[0], "title")
            root.parts = list(self._items(items[0] if wrapped else top))
        root.parts += list(self._unlisted(outlined=bool(root.parts)))
        # Other tools give many cartridges the same identifier.
        return Course(root, self._remainder, root.id if self._from_canvas else title or "")

    def _id(self, identifier: str | None) -> str:
        return canvas.id_of(identifier) if self._from_canvas else f"{self._course}/{identifier}"

    def _items(self, whole: Element) -> Iterator[Part]:
        for item in whole.iterfind("item"):
            with self._remainder.apart():
                part = self._content(item.get("identifierref", "")) or Part(self._id(item.get("identifier")), MODULE)
                part.title, part.parts = text_of(item, "title") or part.title, list(self._items(item))
                part.gate = all_of(part.gate, withheld_if(item.get("isvisible") in ("false", "0"), HIDDEN))
                if part.kind == MODULE and not part.parts:
                    self._remainder.ignored["headings with nothing under them"] += 1
                else:
                    yield part

    def _unlisted(self, outlined: bool) -> Iterator[Part]:
        """Canvas shows pages and tasks outside its modules too. A file that nothing links to may be anything."""
        helpers = {one.get("identifierref") for one in self._manifest.root.iter("dependency")}
        files = []
        for id, resource in self._resources.items():
            address, type = self._manifest.address(resource), resource.get("type", "")
            page = address.lower().endswith(PAGE_SUFFIXES)
            if id in self._listed:
                continue
            if id in helpers or resource.find("variant") is not None or (type.startswith("associated") and not page):
                self._remainder.ignored["settings, question banks and second copies"] += 1
            elif address.startswith("web_resources/") if self._from_canvas else outlined or _is_decoration(address):
                files.append(id)
            else:
                with self._remainder.apart():
                    if (part := self._content(id)) and part.kind not in (TOOL, "announcement"):
                        yield part
                    else:
                        self._remainder.ignored["announcements, question banks and tools outside modules"] += 1
        self._remainder.ignored["files outside the outline that no page offers"] += len(set(files) - self._linked)

    def _content(self, identifier: str) -> Part | None:
        resource = self._resources.get(identifier)
        if resource is None or (type := resource.get("type", "")).endswith("question-bank"):
            return None
        address = self._manifest.address(resource)
        part = Part(self._id(identifier), DOCUMENT)
        if type.startswith("imswl"):
            link = self._package.xml(address)
            part = canvas.link(part.id, next((url.get("href") for url in link.iter("url")), None))
            part.title = text_of(link, "title")
        elif type.startswith(("imsdt", "assignment_xml")):
            task = self._package.xml(address)
            part.kind, part.title = DISCUSSION if type.startswith("imsdt") else EXERCISE, text_of(task, "title")
            add_page(part, text_of(task, "text"), partial(self._linked_file, address))
            part.gate = all_of(*(canvas.gate_of(canvas.settings_of(one)) for one in task.iterfind("extensions/*")))
        elif type.startswith("imsqti"):
            part.kind = QUIZ
        elif type.startswith("imsbasiclti"):
            part.kind = TOOL
        else:
            self._web_content(part, identifier, address)
        self._apply_settings(part, resource)
        if part.kind == QUIZ and not part.title and not self._from_canvas:
            part.title = next(
                (one.get("title") for one in self._package.optional_xml(address).iter("assessment")), None
            )
        return part

    def _web_content(self, part: Part, identifier: str, address: str) -> None:
        part.url, part.gate = web_address(address), self._files.gate(identifier, unquote(address))
        file = self._manifest.attachment(address)
        if file and file.name.lower().endswith(PAGE_SUFFIXES):
            page = self._package.text(address)
            tree = tree_of(page)
            settings = {one.get("name", ""): one.get("content", "") for one in tree.iter("meta")}
            part.title, part.gate = text_of(tree, ".//title"), all_of(part.gate, canvas.gate_of(settings))
            add_page(part, page, partial(self._linked_file, address))
        elif file:
            part.media.append(Medium(file))
        part.title = part.title or PurePosixPath(unquote(address)).stem

    def _apply_settings(self, part: Part, resource: Element) -> None:
        roles = {(one.text or "").strip().lower() for one in resource.iterfind(".//intendedEndUserRole/value")}
        for_staff = resource.get("intendeduse") == "lessonplan" or (roles and roles.isdisjoint(("learner", "student")))
        part.gate = all_of(part.gate, withheld_if(for_staff, STAFF_ONLY))
        if not self._from_canvas:
            return
        helpers = [self._resources.get(one.get("identifierref", "")) for one in resource.iterfind("dependency")]
        names = [file.get("href", "") for one in (resource, *helpers) if one is not None for file in one.iter("file")]
        for name in names:
            topic = part.kind == DISCUSSION and name != self._manifest.address(resource) and "/" not in name
            if name.endswith(_SETTINGS) or (topic and name.endswith(".xml")):
                meta = self._package.xml(name)
                settings = canvas.settings_of(meta)
                # A graded quiz or topic holds the settings of its assignment.
                gates = (canvas.gate_of(canvas.settings_of(one)) for one in (meta, *meta.iterfind("assignment")))
                part.gate, part.title = all_of(part.gate, *gates), settings.get("title", part.title)
                part.description = plain(settings.get("description"))
                kind = "announcement" if settings.get("type") == "announcement" else part.kind
                part.kind = EXERCISE if meta.tag == "assignment" else kind

    def _linked_file(self, page: str, address: str) -> Attachment | None:
        """A link does not unlock a file, and one that the outline lists has its own place and date."""
        if based := _FILE_BASE.match(unquote(address)):
            found = self._manifest.beside("web_resources/index.html", based[1]) or self._manifest.beside(page, based[1])
        else:
            found = self._manifest.beside(page, address)
        if not found:
            return None
        id = self._by_file.get(found.path, "")
        place = found.path.relative_to(self._package.root).as_posix()
        if id in self._listed or self._files.gate(id, place) != Gate():
            return None
        self._linked.add(id)
        return found
