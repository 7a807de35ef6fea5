"""What the names of files and folders say: ids, titles, order, and what they are for."""

import re
import unicodedata
from collections.abc import Container
from pathlib import PurePath

from studypath.readers.finding import natural_order

_PAPERWORK = re.compile(
    r"(?i:read.?me([._-].*)?|licen[cs]e|copying|notice|change.?log|contributing|code.of.conduct|third.party.notices)"
    r"|(.*[ _-])?LICEN[CS]ES?([ ._-].*)?|AUTHORS|CHANGES|CITATION|CREDITS|SOURCES?|TODO"
)
_TOOL_FILES = {"requirements.txt", "robots.txt", "cmakelists.txt"}
_ASSET_FOLDER = re.compile(r"node_modules|site-packages|.+_files")
_FORMAT_FOLDER = re.compile(
    r"(lecture[ _-]?)?(slides?|decks?|videos?|audios?|recordings?|captions?|subs|subtitles?|transcripts?|notes|"
    r"handouts?|readings?|docs|documents?|materials?|media|files|pdfs?|pptx?|srt|vtt)|lectures|lessons|"
    r"课件|视频|音频|字幕|讲义",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"(week|wk|w|module|mod|m|unit|chapter|chap|ch|lecture|lec|l|lesson|part|section|session|day|topic|block)"
    r"[\s._-]*(\d{1,2}(?!\d)|(?<![a-z])([ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)\b)|第.{1,3}[章节周讲课单]",
    re.IGNORECASE,
)
# 03 or 2.1, but not the course numbers 101 and 6.006.
_NUMBERED = re.compile(r"\d{1,2}(?!\.?\d{2}|\d)|0\d\d")
_LEADING_NUMBER = re.compile(r"^\d{1,3}([._-]\d{1,2})*[\s._)、-]+(?=[^\W\d])")
_HAN_DIGITS = "一二三四五六七八九"
_HAN_NUMBER = re.compile(rf"(?<=第)(?:([{_HAN_DIGITS}])?(十))?([{_HAN_DIGITS}])?")

_LANGUAGES = "en|eng|es|spa|fr|de|zh|chs|cht|ja|ko|pt|ru|nl|sv|tr|uk"
_DOUBTFUL_LANGUAGES = "ar|cs|da|el|fa|fi|he|hi|hu|id|it|no|pl|ro|th|vi|english|spanish|french|german|chinese"
"""Except after a dot, these may be words of the title: `what-is-it`, `business-english`."""
_REGION = r"(?:[_-](?:[a-z]{2}|han[st]|\d{3}|orig))?"
_TAGGED = re.compile(
    rf"(?P<stem>.+?)[ ._-]+[(\[]?(?P<language>{_LANGUAGES}|{_DOUBTFUL_LANGUAGES}|(?<=\.)[a-z]{{2}}){_REGION}[)\]]?",
    re.IGNORECASE,
)
_OPEN_EDX = re.compile(r"(?:(?P<language>[a-z]{2})(?:_[A-Za-z]+)?_)?subs_(?P<stem>.+)")


def slug(name: str) -> str:
    """Lower-case words of any script, joined by dashes."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in folded).split()
    return "-".join(words) or "untitled"


def title_of(stem: str) -> str:
    """`03_linear-models` is `Linear models`."""
    words = _LEADING_NUMBER.sub("", stem)
    title = " ".join(re.split(r"[\s_]+" if " " in words else r"[_-]+", words)).strip() or stem
    return title[0].upper() + title[1:] if title.islower() else title


def order_of(stem: str) -> tuple[list[str | int], str]:
    """Natural order, in which punctuation does not count and 第二章 is chapter 2."""

    def arabic(match: re.Match[str]) -> str:
        tens, units = (_HAN_DIGITS.index(digit) + 1 if digit else 0 for digit in (match[1], match[3]))
        return str(10 * (tens or bool(match[2])) + units) if match[0] else ""

    words = re.sub(r"(?<!\d)-(?=\d)", "", slug(_HAN_NUMBER.sub(arabic, stem)))
    # A tilde sorts last, which puts `1 Sums` before `1.1 Series`.
    return natural_order(re.sub(r"-(?=\d)", "~", words))


def is_paperwork(place: tuple[str, ...]) -> bool:
    """Whether a file is about the folder, or serves a program or saved web page, rather than teaching anything."""
    *folders, name = place
    return (
        bool(_PAPERWORK.fullmatch(PurePath(name).stem))
        or name.lower() in _TOOL_FILES
        or any(_ASSET_FOLDER.fullmatch(folder) and not is_format_folder(folder) for folder in folders[1:])
    )


def is_format_folder(name: str) -> bool:
    """Whether it sorts files by their type, as `slides` does, and so says nothing of their subject."""
    return bool(_FORMAT_FOLDER.fullmatch(name))


def is_unit(name: str) -> bool:
    return bool(_UNIT.match(name))


def is_part_of_course(name: str) -> bool:
    return is_unit(name) or is_format_folder(name) or bool(_NUMBERED.match(name))


def captioned(name: str, inner_suffixes: Container[str]) -> list[tuple[str, str]]:
    """The stems of the recordings that a caption file may be for, each with the language that its name then gives.

    The most literal reading comes first.
    """
    path = PurePath(PurePath(name).stem)
    while path.suffix.lower() in inner_suffixes:
        path = PurePath(path.stem)
    if match := _OPEN_EDX.fullmatch(path.name):
        return [(path.name, ""), (match["stem"], match["language"] or "")]
    match = _TAGGED.fullmatch(path.name)
    return [(path.name, ""), *([(match["stem"], match["language"].lower())] if match else [])]


def is_plainly_tagged(name: str, stem: str, language: str) -> bool:
    """Whether a reading from `captioned` holds even with no other file of that stem to confirm it."""
    return not language or bool(re.fullmatch(_LANGUAGES, language)) or name.startswith((f"{stem}.", f"{language}_"))
