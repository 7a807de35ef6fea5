"""CASE competency frameworks, as concepts and the links between them."""

import html
import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from studypath.data.vocabulary import canonical_relation
from studypath.errors import StudypathError
from studypath.readers.base import PROBLEM, InputFile, Reading, Remarks
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.base import FileFormat, Head, batch_of
from studypath.readers.prose import tidy
from studypath.readers.scratch import Scratch
from studypath.readers.text import TextFile

MAX_CHARS = 100_000_000

_NAME_CHARS = 120
_UPWARD = ("isChildOf", "isPartOf")


def _recognises(head: Head) -> bool:
    return bool(re.match(r"\s*\{", head.text) and re.search(r'"CF(Document|Items|Associations)"\s*:', head.text))


def _read(file: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading]:
    framework, remarks = _framework(file, options), Remarks()
    concepts = [_concept(item) for item in _objects(framework.get("CFItems"))]
    document = _id(framework.get("CFDocument"))
    links, ignored = [], Counter[str]()
    for association in _objects(framework.get("CFAssociations")):
        link = _link(association)
        if document and document in (link["source"], link["target"]):
            ignored["associations with the framework itself"] += 1
        else:
            links.append(link)
    if not concepts:
        remarks.note("The framework has no items.")
    batches = [batch_of("concepts", concepts), batch_of("links", links, reasons=ignored)]
    yield Reading(file.name, "concepts", iter(batches), remarks)


def _framework(file: InputFile, options: ReadOptions) -> dict[str, Any]:
    texts, size = [], 0
    for block in TextFile(file, options.encoding).blocks(whole_lines=False):
        texts.append(block.text)
        if (size := size + len(block.text)) > MAX_CHARS:
            raise StudypathError(f"{file.name} is over the limit of {MAX_CHARS // 10**6} MB for a framework.")
    try:
        framework = json.loads("".join(texts))
    except (ValueError, RecursionError) as error:
        raise StudypathError(f"{file.name} is not a valid CASE framework: {error}.") from None
    return dict(package if isinstance(package := framework.get("CFPackage"), dict) else framework)


def _objects(listed: object) -> list[dict[str, Any]]:
    return [one if isinstance(one, dict) else {} for one in listed] if isinstance(listed, list) else []


def _text(value: object) -> str | None:
    return tidy(str(value)) or None if isinstance(value, str | int) else None


def _id(node: object) -> str | None:
    return _text(node.get("identifier")) or _text(node.get("uri")) if isinstance(node, dict) else _text(node)


def _concept(item: dict[str, Any]) -> dict[str, Any]:
    statement, code = _text(item.get("fullStatement")), _text(item.get("humanCodingScheme"))
    plain = tidy(html.unescape(re.sub(r"\*+|\b_|_\b|</?\w+>", "", statement or "")))
    sentence = re.split(r"(?<=\w\w)[.:](?: (?=[A-Z|])|$)", plain)[0]
    name = _text(item.get("abbreviatedStatement")) or _shortened(sentence) or code
    # A code such as "A" or "1.2" would be found in any text.
    aliases = [code] if code and len(code) > 3 and re.search(r"[^\W\d]", code) and code != name else []
    problem = None if _id(item) and name else "an item lacks its identifier or its statement"
    return {"id": _id(item), "name": name, "description": statement, "aliases": aliases, PROBLEM: problem}


def _shortened(sentence: str) -> str:
    """Text without spaces, such as Chinese, is cut where it gets too long."""
    lines = textwrap.wrap(sentence[: 2 * _NAME_CHARS], _NAME_CHARS)
    return f"{lines[0]}…" if len(lines) > 1 else "".join(lines)


def _link(association: dict[str, Any]) -> dict[str, Any]:
    """The origin is the child, or the earlier item."""
    ends = [_id(association.get(f"{end}NodeURI")) for end in ("origin", "destination")]
    type = _text(association.get("associationType")) or ""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type)
    relation = "broader_than" if type in _UPWARD else "prerequisite_of" if type == "precedes" else words
    source, target = ends[::-1] if type in _UPWARD else ends
    problem = None if source and target and type else "an association lacks its origin, type or destination"
    return {"source": source, "relation": canonical_relation(relation), "target": target, PROBLEM: problem}


CASE = FileFormat("CASE framework", _recognises, _read)
