"""The files of an export, read without trusting them."""

import json
import math
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree

from studypath.errors import StudypathError
from studypath.readers.base import InputFile
from studypath.readers.lecture_files import read_text
from studypath.readers.safe_xml import BadXml, RefusedXml, parse_xml

Element = etree._Element

MAX_XML_BYTES = 100_000_000
MAX_DEPTH = 40

_NO_TEXT = ("", "$@NULL@$")


class Damaged(StudypathError):
    """One file of an export is missing or malformed."""


class Package:
    def __init__(self, folder: InputFile) -> None:
        self.name = folder.name
        self.root = Path(os.path.realpath(folder.path))

    def find(self, name: str) -> Path | None:
        """The file of this name, which may be written as in a URL. Nothing outside the export is ever found."""
        for spelling in (name, unquote(name.partition("?")[0].partition("#")[0])):
            if "\0" not in spelling:
                path = os.path.realpath(self.root / spelling.replace("\\", "/"))
                # Unlike its method, this takes a name that is too long calmly.
                if Path(path).is_relative_to(self.root) and os.path.isfile(path):  # noqa: PTH113
                    return Path(path)
        return None

    def text(self, name: str) -> str:
        """Empty if there is no such text."""
        try:
            return read_text(path, None)[0] if (path := self.find(name)) else ""
        except StudypathError:
            return ""

    def optional_xml(self, name: str) -> Element:
        return self.xml(name) if self.find(name) else etree.Element("absent")

    def xml(self, name: str) -> Element:
        path = self.find(name)
        if path is None:
            raise Damaged(f"{name} is missing")
        if path.stat().st_size > MAX_XML_BYTES:
            raise StudypathError(f"{self.name} is refused: {name} is over the limit of {MAX_XML_BYTES // 10**6} MB.")
        try:
            return parse_xml(path.read_bytes())
        except RefusedXml as refusal:
            raise StudypathError(f"{self.name} is refused: {name} {refusal}.") from None
        except BadXml as fault:
            raise Damaged(f"{name} {fault}") from None


def text_of(element: Element | None, path: str) -> str | None:
    text = "" if element is None else (element.findtext(path) or "").strip()
    return None if text in _NO_TEXT else text


def attribute(element: Element, name: str) -> str:
    """In any namespace and letter case; empty if absent."""
    return next((str(value) for key, value in element.items() if str(key).rpartition("}")[2].lower() == name), "")


def decoded(text: Any) -> Any:
    """The value that a text holds as JSON, or else the text."""
    try:
        return json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return text


def number(value: Any) -> float | None:
    """None for anything but a positive number, since platforms write 0 for what is not set."""
    try:
        return float(value) if 0 < float(value) < math.inf else None
    except (TypeError, ValueError, OverflowError):
        return None


def moment(text: Any) -> float | None:
    """Exports write their times in UTC, with or without saying so. One that cannot be read may hide a release date."""
    if not text:
        return None
    try:
        time = datetime.fromisoformat(str(text).removesuffix(" UTC"))
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        raise Damaged(f"{str(text)[:40]!r} is not a date") from None
