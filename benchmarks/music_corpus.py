"""The scores that come with music21, read once into an ignored folder. Part of that corpus is non-commercial.

MusicXML files are read as they are. Humdrum files, and the first tune of each ABC file, become MEI through Verovio,
or MusicXML through music21 where Verovio fails.
"""

import hashlib
import multiprocessing
import pickle
import re
import time
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from benchmarks.process import REPOSITORY
from studypath.errors import StudypathError
from studypath.music import scores
from studypath.music.scores.analysis import analyse
from studypath.music.scores.lines import top_lines
from studypath.music.scores.notation import Score

CORPUS = Path(find_spec("music21").origin).parent / "corpus"
FORMATS = {".mxl": "MusicXML", ".xml": "MusicXML", ".musicxml": "MusicXML", ".abc": "ABC", ".krn": "Humdrum"}

_CACHE = REPOSITORY / "benchmarks" / ".music"
_READERS = ("draft", "markup", "mei", "musicxml", "notation")


class Piece(NamedTuple):
    name: str
    score: Score | None
    fault: str
    seconds: float
    """Of CPU, to read and analyse it."""

    @property
    def format(self) -> str:
        return FORMATS[Path(self.name).suffix]

    @property
    def for_tuning(self) -> bool:
        """Settings were chosen on these, about a third. Figures are reported on the others."""
        return zlib.crc32(self.name.encode()) % 3 == 0


def pieces() -> list[Piece]:
    code = b"".join(Path(scores.__file__).with_name(f"{name}.py").read_bytes() for name in _READERS)
    cached = _CACHE / f"{hashlib.sha256(code).hexdigest()[:12]}.pickle"
    if not cached.exists():
        _CACHE.mkdir(exist_ok=True)
        cached.write_bytes(pickle.dumps([_read(path) for path in sorted(CORPUS.rglob("*")) if path.suffix in FORMATS]))
    return pickle.loads(cached.read_bytes())


def first_tune(path: Path) -> str:
    return "X:" + re.split(r"(?m)^X:", path.read_text(errors="replace"))[:2][-1]


def _read(path: Path) -> Piece:
    name = path.relative_to(CORPUS).as_posix()
    readable = path if FORMATS[path.suffix] == "MusicXML" else _converted(path)
    started = time.process_time()
    try:
        score = scores.parse_score(readable)
        analyse(score, top_lines(score))
    except StudypathError as error:
        return Piece(name, None, str(error), 0)
    return Piece(name, score, "", time.process_time() - started)


def _converted(path: Path) -> Path:
    target = _CACHE / f"{path.parent.name}-{path.name}.xml"
    if not target.exists():
        form = "abc" if path.suffix == ".abc" else "humdrum"
        text = first_tune(path) if form == "abc" else path.read_text(errors="replace")
        # Verovio aborts on some tunes, and takes its process with it.
        child = multiprocessing.get_context("fork").Process(target=_write_mei, args=(_verovio(), text, form, target))
        child.start()
        child.join()
        if child.exitcode:
            import music21

            music21.converter.parseData(text, format=form).write("musicxml", target)
    return target


def _write_mei(toolkit, text: str, form: str, target: Path) -> None:
    toolkit.setOptions({"breaks": "none", "inputFrom": form})
    if not toolkit.loadData(text) or "<note " not in (mei := toolkit.getMEI()):
        raise SystemExit(1)
    target.write_text(mei, encoding="utf-8")


@cache
def _verovio():
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit()
