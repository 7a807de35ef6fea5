"""Tells a real title or description from what a program filled in."""

import re

from studypath.data.segments import TITLE, Content
from studypath.readers.prose import tidy

_MAX_TITLE_CHARS = 200

_FILE_NAME = r".*\.(?:pdf|pptx?|docx?|dvi|tex|od[tp]|rtf|txt|md|html?|png|jpe?g|gif|svg|[ew]mf)|[a-z]:\\.*|\S*//\S*"
_JUNK_TITLE = re.compile(
    rf"{_FILE_NAME}|microsoft (?:word|powerpoint)\b.*|.*\btemplate|click to .*|单击此处.*|\S+_\S+|[\W\d]*"
    r"|(?:(?:untitled|no|new|blank|powerpoint|office|word|google|slides?|presentation|document|title|page|theme|index"
    r"|home|main|unknown|none|default|präsentation|présentation|presentación|de|folie|diapositiva|lecture|chapter"
    r"|演示文稿|幻灯片|无标题|未命名|文档)[\W\d]*){1,4}",
    re.I,
)
_SECTION = re.compile(
    r"[\d. ]*(?:agenda|outline|overview|introduction|(?:table of )?contents|abstract|summary|welcome"
    r"|learning (?:goals|objectives)|目录|大纲|引言|摘要)\W*",
    re.I,
)
_JUNK_DESCRIPTION = re.compile(
    rf"{_FILE_NAME}|(?:picture|image|img|figure|graphic|chart|diagram|photo|screenshot|icon|alt text|图片)[\W\d]*"
    r"|.*(?:\blogo\b|automatically generated|AI-generated content|自动生成).*",
    re.I,
)


def best_title(content: Content) -> str | None:
    """The heading that opens the file, else the stated title: that is often left over from a template."""
    opening = [segment for segment in content.segments if segment.text][:4]
    headings = [
        segment.text for segment in opening if segment.modality == TITLE and not _SECTION.fullmatch(segment.text)
    ]
    stated = tidy(content.title or "")
    # A stated title that the opening repeats is the author's own.
    confirmed = [stated] * any(stated.casefold() == segment.text.casefold() for segment in opening)
    titles = (*confirmed, *headings[:1], stated, *headings[1:])
    return next(
        (title for title in titles if len(title) <= _MAX_TITLE_CHARS and not _JUNK_TITLE.fullmatch(title)), None
    )


def description(alt_text: str | None) -> str:
    """A picture's alternative text, unless it is a file name, a placeholder or a machine's guess."""
    text = tidy(alt_text or "")[:2000]
    return "" if _JUNK_DESCRIPTION.fullmatch(text) else text
