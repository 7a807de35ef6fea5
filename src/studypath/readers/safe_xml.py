"""The one way in which XML from outside is parsed."""

from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from lxml import etree

from studypath.errors import StudypathError

Element = etree._Element

MAX_ELEMENTS = 5_000_000
MAX_DEPTH = 256
"""Set by libxml2."""
_TOO_DEEP = "Excessive depth"


class BadXml(StudypathError):
    """The message says what is wrong, after the file's name. It never quotes the file."""


class RefusedXml(BadXml):
    """It is not damaged, but asks for more than is safe."""


def parse_xml(content: bytes) -> Element:
    """The root, without namespaces, which change from version to version, and without comments. Nothing is fetched."""
    if content.count(b"<") - content.count(b"</") - content.count(b"<\0/") > MAX_ELEMENTS:
        raise RefusedXml(f"is over the limit of {MAX_ELEMENTS:,} XML elements")
    entities = RefusedXml("declares XML entities, which could read other files")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if b"<!ENTITY" in content.replace(b"\0", b""):
            raise entities from None
        if _TOO_DEEP in str(error.msg):
            raise BadXml(f"nests XML elements more than {MAX_DEPTH} deep") from None
        raise BadXml(f"is not valid XML at line {error.lineno}") from None
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
        raise entities
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter(etree.Element) if b"xmlns" in content or b"\0" in content else ():
        element.tag = str(element.tag).rpartition("}")[2]
    return root


def is_too_deep(content: bytes) -> bool:
    """For XML that another parser is to read. No tree is built."""
    nothing: Any = SimpleNamespace(close=lambda: None)
    parser = etree.XMLParser(target=nothing, resolve_entities=False, no_network=True, recover=True)
    with suppress(etree.XMLSyntaxError):
        etree.fromstring(content.lstrip(), parser)
    return any(_TOO_DEEP in error.message for error in parser.error_log)
