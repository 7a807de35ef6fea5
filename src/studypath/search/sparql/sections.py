"""A Turtle file in sections of one predicate each, so that a query waits only for the triples that it can match."""

import json
import mmap
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from pyoxigraph import NamedNode, RdfFormat, Store, Triple, parse, serialize

from studypath.graph.terms import PREFIXES

_TRIPLES_IN_A_SECTION = 20_000


def write_sections(triples: Iterable[Triple], path: Path) -> None:
    """The last line is a comment that lists each predicate's ranges of bytes."""
    waiting: dict[NamedNode, list[Triple]] = defaultdict(list)
    ranges: dict[str, list[tuple[int, int]]] = defaultdict(list)
    with path.open("wb") as file:

        def write(predicate: NamedNode) -> None:
            start = file.tell()
            file.write(serialize(waiting.pop(predicate), format=RdfFormat.TURTLE, prefixes=PREFIXES) or b"")
            ranges[predicate.value].append((start, file.tell()))

        for triple in triples:
            (own := waiting[triple.predicate]).append(triple)
            if len(own) == _TRIPLES_IN_A_SECTION:
                write(triple.predicate)
        for predicate in list(waiting):
            write(predicate)
        file.write(f"\n#{json.dumps(ranges)}".encode())


class Sections:
    """The file is mapped at once, since a worker can open none later."""

    def __init__(self, path: Path) -> None:
        self.store = Store()
        with path.open("rb") as file:
            self._content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._unread: dict[str, list[list[int]]] = json.loads(self._content[self._content.rfind(b"\n#") + 2 :])

    def load(self, needed: Callable[[str], bool]) -> None:
        for predicate in list(filter(needed, self._unread)):
            for start, end in self._unread.pop(predicate):
                # `Store.load` would give each section blank nodes of its own.
                self.store.extend(parse(self._content[start:end], RdfFormat.TURTLE, lenient=True))
