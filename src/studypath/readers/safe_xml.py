"""The one way in which XML from outside is parsed."""

from lxml import etree


def parse_xml(content: bytes) -> etree._Element:
    """Entities stay unexpanded, and nothing is fetched. Comments and processing instructions are dropped."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(content, parser)
