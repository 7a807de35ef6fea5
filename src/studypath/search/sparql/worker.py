"""A process that holds one graph, and answers each line of JSON on its input with one on its output."""

import faulthandler
import json
import mmap
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, Store

from studypath.errors import StudypathError
from studypath.graph.terms import PREFIXES, iri_of
from studypath.search.sparql.preparing import matchable, prepared
from studypath.search.sparql.sections import Sections

_SIZES = Path("/proc/self/statm")


def serve(graph: str, spare_bytes: int) -> None:
    sections = Sections(Path(graph))
    sizes = os.open(_SIZES, os.O_RDONLY) if _SIZES.exists() else None
    _limit("RLIMIT_CORE", 0, 0)
    _limit("RLIMIT_NOFILE", 0, 0)
    for line in sys.stdin:
        query, seconds, rows, characters = json.loads(line)
        try:
            with _confined(seconds, spare_bytes, sizes):
                needed = matchable(query := prepared(query))
            sections.load(needed)
            with _confined(seconds, spare_bytes, sizes):
                reply = _answer(sections.store, query, rows, characters)
        except StudypathError as error:
            reply = {"error": str(error)}
        except (OSError, RuntimeError, SyntaxError, ValueError) as error:
            reply = {"error": f"The query cannot be run: {error}"}
        print(json.dumps(reply), flush=True)


@contextmanager
def _confined(seconds: float, spare_bytes: int, sizes: int | None) -> Iterator[None]:
    """Only so much time, and so much more memory where the system can enforce that."""
    before = None
    if sizes is not None:
        before = _limit("RLIMIT_AS", int(os.pread(sizes, 100, 0).split()[0]) * mmap.PAGESIZE + spare_bytes)
    # This watchdog is a native thread. It ends the process wherever the engine is, even if the caller has gone.
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        if before is not None:
            _limit("RLIMIT_AS", before)


def _limit(name: str, soft: int, hard: int | None = None) -> int | None:
    """Gives the soft limit that held before, or None where the system has no such limit."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        before, ceiling = resource.getrlimit(kind := getattr(resource, name))
        resource.setrlimit(kind, (soft, ceiling if hard is None else hard))
        return before
    return None


def _answer(store: Store, query: str, rows: int, characters: int) -> dict[str, Any]:
    result = store.query(query, prefixes=PREFIXES)
    if isinstance(result, QueryBoolean):
        return {"form": "ask", "columns": [], "terms": [], "boolean": bool(result)}
    if isinstance(result, QuerySolutions):
        columns = [variable.value for variable in result.variables]
        return {"form": "select", "columns": columns, **_limited(map(tuple, result), rows, characters)}
    triples = ((triple.subject, triple.predicate, triple.object) for triple in result)
    return {"form": "graph", "columns": ["subject", "predicate", "object"], **_limited(triples, rows, characters)}


def _limited(found: Iterable[Sequence[Any]], rows: int, characters: int) -> dict[str, Any]:
    kept: list[list[dict[str, str] | None]] = []
    for row in found:
        terms = [None if term is None else _term(term) for term in row]
        characters -= sum(len(text) for term in terms for text in (term or {"": "null"}).values())
        if len(kept) == rows or characters < 0:
            return {"terms": kept, "truncated": True}
        kept.append(terms)
    return {"terms": kept}


def _term(term: Any) -> dict[str, str]:
    """As in the SPARQL 1.1 Query Results JSON Format."""
    if not isinstance(term, Literal):
        return {"type": "uri" if isinstance(term, NamedNode) else "bnode", "value": getattr(term, "value", str(term))}
    if term.language:
        return {"type": "literal", "value": term.value, "xml:lang": term.language}
    plain = term.datatype.value == iri_of("xsd:string")
    return {"type": "literal", "value": term.value} | ({} if plain else {"datatype": term.datatype.value})


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
