"""What Canvas adds to a cartridge: modules, publishing, dates and locked files."""

from collections.abc import Callable, Iterator, Mapping

from studypath.readers.platforms.courses.files import Element, Package, moment, number, text_of
from studypath.readers.platforms.courses.gates import HIDDEN, SOME_ONLY, UNPUBLISHED, Gate, after, all_of, withheld_if
from studypath.readers.platforms.courses.outline import LINK, MODULE, TOOL, VIDEO, Medium, Part, Remainder
from studypath.readers.platforms.courses.pages import video_address, web_address

_SHOWN_STATES = (None, "active", "published", "available", "post_delayed", "locked")


def id_of(identifier: str | None) -> str:
    return f"canvas:migration:{identifier}"


def settings_of(element: Element) -> dict[str, str]:
    return {str(child.tag): text for child in element if (text := text_of(child, "."))}


def gate_of(settings: Mapping[str, str]) -> Gate:
    """Pages, files, modules, quizzes, assignments and topics all use these names."""
    unpublished = settings.get("workflow_state") not in _SHOWN_STATES or settings.get("available") == "false"
    return all_of(
        withheld_if(unpublished, UNPUBLISHED),
        withheld_if("true" in (settings.get("hidden"), settings.get("hide_from_students")), HIDDEN),
        withheld_if(settings.get("only_visible_to_overrides") == "true", SOME_ONLY),
        *(Gate(opens=moment(settings.get(name))) for name in ("unlock_at", "delayed_post_at", "publish_at")),
        Gate(closes=moment(settings.get("lock_at"))),
    )


class Files:
    """The settings of files and their folders."""

    def __init__(self, package: Package) -> None:
        meta = package.optional_xml("course_settings/files_meta.xml")
        self._files = {one.get("identifier"): settings_of(one) for one in meta.iter("file")}
        self._folders = {f"web_resources/{one.get('path')}/": settings_of(one) for one in meta.iter("folder")}

    def gate(self, identifier: str, address: str) -> Gate:
        folders = (settings for folder, settings in self._folders.items() if address.startswith(folder))
        return all_of(
            *(
                all_of(gate_of(settings), withheld_if(settings.get("locked") == "true", UNPUBLISHED))
                for settings in (self._files.get(identifier, {}), *folders)
            )
        )


def modules(meta: Element, content: Callable[[str], Part | None], remainder: Remainder) -> Iterator[Part]:
    """`content` gives the part that a resource's identifier stands for."""
    for module in _in_order(meta, "module"):
        with remainder.apart():
            earlier = (after(id_of(text_of(one, "identifierref"))) for one in module.iter("prerequisite"))
            gate = all_of(gate_of(settings_of(module)), *earlier)
            part = Part(id_of(module.get("identifier")), MODULE, text_of(module, "title"), gate=gate)
            part.parts = list(_items(module, content, remainder))
            yield part


def _items(module: Element, content: Callable[[str], Part | None], remainder: Remainder) -> Iterator[Part]:
    sequential = text_of(module, "require_sequential_progress") == "true"
    required = {text_of(one, "identifierref") for one in module.iter("completionRequirement")}
    previous = Gate()
    for item in _in_order(module, "items/item"):
        type, id = text_of(item, "content_type"), id_of(item.get("identifier"))
        if type == "ContextModuleSubHeader":
            remainder.ignored["headings within modules"] += 1
            continue
        with remainder.apart():
            part = content(text_of(item, "identifierref") or "")
            if type == "ExternalUrl":
                part = link(id, text_of(item, "url"))
            elif part is None or type == "ContextExternalTool":
                # Many items may share one tool.
                part = Part(id, TOOL)
            part.title, part.aliases = text_of(item, "title") or part.title, [id] if part.id != id else []
            part.gate = all_of(part.gate, gate_of(settings_of(item)), previous)
            if sequential and item.get("identifier") in required and not part.gate.withheld:
                previous = after(part.id)
            yield part


def link(id: str, address: str | None) -> Part:
    url = web_address(address)
    return Part(id, VIDEO, url=url, media=[Medium(url=url)]) if video_address(url or "") else Part(id, LINK, url=url)


def _in_order(whole: Element, path: str) -> list[Element]:
    return sorted(whole.iterfind(path), key=lambda one: number(text_of(one, "position")) or 0)
