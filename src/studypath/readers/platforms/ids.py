"""The id that each platform's things have here. Every source of one platform gives the same, so that they meet."""

import re
from urllib.parse import unquote

CANVAS_SHARD = 10**13
"""A global id in Canvas is the shard's number times this, plus the local id."""

_EDX_COURSE = re.compile(r"(?:course-v1:|ccx-v1:)?([^/+:]+)[/+]([^/+]+)[/+]([^/+]+)(?:\+ccx@\d+)?")
_EDX_BLOCK = re.compile(r"block-v1:([^/?#]{1,255}?)(?:\+ccx@\d+)?\+type@([^+/]+)\+block@([^/?#&]+)")
_EDX_OLD_BLOCK = re.compile(r"i4x://[^/]+/[^/]+/([^/]+)/([^/@]+)")
_EDX_COURSE_PAGE = re.compile(r"(?:^|/courses?/)((?:course|ccx)-v1:[^/?#]+)")
_MOODLE_PAGES = {
    "cm": re.compile(r"/mod/\w+/(?:view\.php\?(?:.*&)?id|\w+\.php\?(?:.*&)?cmid)=(\d+)"),
    "course": re.compile(r"/course/view\.php\?(?:.*&)?id=(\d+)"),
    "section": re.compile(r"/course/section\.php\?(?:.*&)?id=(\d+)"),
}
_CANVAS_URN = re.compile(r"urn:instructure:canvas:([A-Za-z_:]+):(\d{1,19})")
_CANVAS_KINDS = {
    "context_module": "module",
    "content_tag": "item",
    "module_item": "item",
    "wiki_page": "page",
    "attachment": "file",
    "discussion_topic": "discussion",
}
_YOUTUBE = re.compile(
    r"(?:youtube(?:-nocookie)?\.com/(?:embed/|v/|shorts/|watch\?(?:.*&)?v=)|youtu\.be/)([\w-]{11})(?![\w-])"
)


def moodle(kind: str, number: int | str) -> str:
    """`kind` is course, section, cm (a course module) or user."""
    return f"moodle:{kind}:{number}"


def canvas(kind: str, number: int | str) -> str:
    """`kind` is ours (course, module, item, user, page) or Canvas's (`WikiPage`). A global id becomes the local one."""
    word = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind.rpartition(":")[2]).lower()
    local = int(number) % CANVAS_SHARD if re.fullmatch(r"[0-9]{1,19}", str(number)) else number
    return f"canvas:{_CANVAS_KINDS.get(word, word)}:{local}"


def edx_course(key: str) -> str:
    """The key as it is written today, from `org/course/run` too. A custom course (CCX) is its master course."""
    found = _EDX_COURSE.fullmatch(key)
    return f"course-v1:{'+'.join(found.groups())}" if found else key


def edx_block(course: str, type: str, name: str) -> str:
    """`name` is the block's `url_name`, or any of the longer forms in which logs write it."""
    if found := _EDX_BLOCK.search(name):
        return "block-v1:{}+type@{}+block@{}".format(*found.groups())
    if found := _EDX_OLD_BLOCK.match(name):
        type, name = found.groups()
    elif name.startswith("i4x-"):
        name = name.partition(f"-{type}-")[2] or name
    return f"block-v1:{edx_course(course).removeprefix('course-v1:')}+type@{type}+block@{name}"


def youtube(address: str) -> str | None:
    return f"youtube:{found[1]}" if (found := _YOUTUBE.search(address)) else None


def from_address(address: str) -> str:
    """The id of what a platform's URL or URN names, as xAPI and Caliper give them. Any other is its own id."""
    text = unquote(address)
    if _EDX_BLOCK.search(text):
        return edx_block("", "", text)
    if found := _EDX_COURSE_PAGE.search(text):
        return edx_course(found[1])
    if found := _CANVAS_URN.fullmatch(text):
        return canvas(*found.groups())
    for kind, page in _MOODLE_PAGES.items():
        if found := page.search(text):
            return moodle(kind, found[1])
    return youtube(text) or address
