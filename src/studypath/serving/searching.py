"""Queries of one workspace: by text, by example and in SPARQL."""

import hashlib
import threading
from pathlib import Path

import numpy as np

from studypath.engine.query import Query
from studypath.engine.standing import Standing
from studypath.errors import StudypathError
from studypath.progress import Progress
from studypath.search import questions
from studypath.search.finding import Finder
from studypath.search.keeping import view_file
from studypath.search.library import Library
from studypath.search.names import checked, id_of
from studypath.search.results import Answer
from studypath.search.sparql.endpoint import Endpoint
from studypath.search.sparql.results import Solutions
from studypath.search.spellings import spellings_of
from studypath.serving.live import Model
from studypath.settings import PathLike
from studypath.store import Store

MANY_NAMES = 50_000


class Searcher:
    """It keeps the indexes and the SPARQL workers between queries, and may be shared between threads."""

    def __init__(self, store: Store) -> None:
        self._store, self._endpoint = store, Endpoint()
        self._library: Library | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._endpoint.close()

    def query(
        self, model: Model, standing: Standing, text: str | None, sparql: str | None, like: PathLike | None, k: int,
        progress: Progress,
    ) -> Answer | Solutions:  # fmt: skip
        if sum(given is not None for given in (text, sparql, like)) != 1:
            raise StudypathError("Give exactly one of a text, a SPARQL query and an example file.")
        k = Query(k).k
        if like is not None:
            from studypath.search import examples

            return examples.like(self.finder(model, standing, progress), examples.Example(Path(like), k, progress))
        if sparql is not None:
            return self._sparql(_as_text(sparql), self.finder(model, standing, progress), progress)
        text = checked(_as_text(text)).strip()
        return questions.answer(self.finder(model, standing, progress), text, k)

    def finder(self, model: Model, standing: Standing, progress: Progress | None = None) -> Finder:
        """With `progress` the indexes are opened now, and else when they are first needed."""
        with self._lock:
            if self._library is None or self._library.head != model.head:
                self._library = Library(self._store, model.head, standing.catalogue, model.curriculum)
            library = self._library
        if progress:
            library.open(progress)
        return Finder(library, standing)

    def prepare(self, model: Model, standing: Standing, progress: Progress) -> None:
        """Makes the indexes of a large workspace, for which its first query would otherwise wait many seconds."""
        if standing.curriculum.size >= MANY_NAMES:
            self.finder(model, standing, progress)
            progress("Reading the names", 1)
            spellings_of(standing)

    def _sparql(self, query: str, finder: Finder, progress: Progress) -> Solutions:
        """Callers who see the same resources share a view."""
        library, standing = finder.library, finder.standing
        made_from = *library.head, library.resources.checksum, library.concepts.checksum
        key = hashlib.sha256(repr(made_from).encode() + np.packbits(standing.visible).tobytes()).hexdigest()[:32]

        def write(path: Path) -> None:
            from studypath.graph import stored
            from studypath.search.sparql.view import write_view

            progress("Preparing the graph for SPARQL", 0)
            shown = {id_of(standing, node) for node in np.flatnonzero(finder.nameable).tolist()}
            ties = standing.curriculum.teaches.where(library.unspoken)
            pairs = zip(ties.source.tolist(), ties.target.tolist(), strict=True)
            unspoken = {(id_of(standing, source), id_of(standing, target)) for source, target in pairs}
            write_view(stored.current(self._store), shown, unspoken, path)

        try:
            return self._endpoint.run(query, key, lambda: view_file(library.folder, key, write))
        except OSError as error:
            raise StudypathError(f"SPARQL needs to write in {library.folder}: {error.strerror or error}.") from None


def _as_text(query: object) -> str:
    if not isinstance(query, str) or not query.strip():
        raise StudypathError(f"A query must be text, and not empty; {query!r} is not.")
    return query.encode(errors="replace").decode()
