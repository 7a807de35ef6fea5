"""What a SPARQL query gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from studypath.graph.terms import PREFIXES, iri_of

_READERS: dict[str, Any] = {
    iri_of("xsd:integer"): int,
    iri_of("xsd:decimal"): float,
    iri_of("xsd:double"): float,
    iri_of("xsd:boolean"): "true".__eq__,
}


@dataclass(frozen=True)
class Solutions:
    """Iterating gives a dictionary for each row. In it a node is its id, and a number is a number."""

    form: str
    """`select`, `ask`, or `graph` for CONSTRUCT and DESCRIBE, whose rows are triples."""
    columns: list[str]
    terms: list[list[dict[str, str] | None]]
    boolean: bool | None = None
    truncated: bool = False
    """The result went past the limit on its size, and the rest is left out."""

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, map(_plain, row), strict=True)) for row in self.terms)

    def __len__(self) -> int:
        return len(self.terms)

    def __bool__(self) -> bool:
        return bool(self.boolean or self.terms)

    def to_dict(self) -> dict[str, Any]:
        """The SPARQL 1.1 Query Results JSON Format, with `form` and `truncated` beside it."""
        if self.boolean is not None:
            return {"form": self.form, "head": {}, "boolean": self.boolean, "truncated": False}
        rows = [{name: term for name, term in zip(self.columns, row, strict=True) if term} for row in self.terms]
        head = {"vars": self.columns}
        return {"form": self.form, "head": head, "results": {"bindings": rows}, "truncated": self.truncated}


def _plain(term: dict[str, str] | None) -> Any:
    if term is None:
        return None
    value = term["value"]
    if term["type"] == "bnode":
        return f"_:{value}"
    if term["type"] == "uri":
        for prefix, iri in PREFIXES.items():
            if value.startswith(iri):
                return f"{prefix}:" * (prefix != "id") + unquote(value.removeprefix(iri))
    try:
        return _READERS.get(term.get("datatype", ""), str)(value)
    except ValueError:
        return value
