"""What is run on a case. Bad input may raise `StudypathError`, and nothing else."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from fuzz import cases
from studypath import Workspace
from studypath.advisor.language.reading import read as read_chat
from studypath.errors import StudypathError
from studypath.ingest.exports.opening import open_export
from studypath.ingest.lectures.grouping import CAPTIONS, DOCUMENT, LYRICS, SCORE, form_of
from studypath.ingest.lectures.survey import survey
from studypath.models import model_choice
from studypath.music.lyrics.content import read_lyrics
from studypath.music.scores.content import read_score
from studypath.readers import ReadOptions
from studypath.readers.base import Reading
from studypath.readers.captions import read_captions
from studypath.readers.documents import read_document
from studypath.readers.failures import reading
from studypath.readers.plain import read_plain
from studypath.readers.roles import with_roles
from studypath.readers.scratch import Scratch
from studypath.search.sparql.preparing import prepared
from studypath.serving.paging import shown_before

_LECTURE_READERS = {DOCUMENT: read_document, CAPTIONS: read_captions, SCORE: read_score, LYRICS: read_lyrics}
OPTIONS = [
    ReadOptions(),
    ReadOptions(timezone="Europe/Paris", date_order="dmy", decimal="comma"),
    ReadOptions(timezone="America/New_York", date_order="mdy", decimal="point", encoding="utf-8"),
]


def read_files(case: bytes, options: ReadOptions | None = None) -> bool:
    """Whether the files were read, and not refused. Their names and content pick the readers."""
    with TemporaryDirectory() as folder, Scratch(0.1) as scratch, suppress(StudypathError):
        try:
            path = cases.write(cases.decoded(case), Path(folder))
        except OSError:
            return False
        _read(path, options or OPTIONS[crc32(case) % len(OPTIONS)], scratch)
        return True
    return False


def _read(path: Path, options: ReadOptions, scratch: Scratch) -> None:
    """All that an ingest does, short of storing. Unlike it, this lets a lecture's reader fail."""
    found = survey([path], options, scratch)
    for course, format in found.courses:
        open_export(course, format, scratch)
    for file in (file for lecture in found.lectures for file in lecture.files):
        if read := _LECTURE_READERS.get(form_of(file)):
            with_roles(read(file.path).segments)
    exports = ((file, format.read) for file, format in found.exports)
    for file, read in (*((file, read_plain) for file in found.tables), *exports):
        with reading(file.name):
            for table in read(file, options, scratch):
                deque(table.batches if isinstance(table, Reading) else (), 0)


def typed_into(school: Workspace) -> Callable[[bytes], bool]:
    """The name of a case's file says where its text is typed."""
    standing = school._standing()
    parsers = {
        "chat": lambda text: read_chat(standing, text),
        "question": school.query,
        "goal": lambda text: school.path(goal=text, history=[]),
        "sparql": _prepare,
        "model": model_choice,
        "cursor": shown_before,
    }

    def read(case: bytes) -> bool:
        with suppress(StudypathError):
            for name, content in cases.decoded(case).items():
                parsers.get(name, str)(content.decode(errors="surrogateescape"))
            return True
        return False

    return read


def _prepare(query: str) -> None:
    # Should the guard against SERVICE fail, a case would reach for the network. That guard has tests of its own.
    if "service" not in query.casefold() and "\\u" not in query.casefold():
        prepared(query.encode(errors="replace").decode())
