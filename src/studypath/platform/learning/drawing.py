"""Pictures of a PDF's pages and of scores. They are drawn in another process, so a bad file cannot stop the server."""

import hashlib
import importlib.util
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from studypath.platform.errors import NotFound
from studypath.platform.learning.contents import Contents

_MOST_SECONDS = 30
_DRAWING = threading.Lock()
"""One at a time, which leaves the other cores to requests."""


def picture_of(workspace: Path, contents: Contents, page: int) -> Path:
    """A PNG of a PDF's page, or an SVG of a score's."""
    picture = None
    if contents.path and page in contents.pictured:
        picture = _drawn(workspace, contents.path, f"{page}.png")
    elif 0 < page <= len(pages := engraved(workspace, contents)):
        picture = pages[page - 1]
    if picture is None:
        raise NotFound(f"There is no picture of page {page}.")
    return picture


def handed_out(workspace: Path, contents: Contents) -> Path:
    """The file itself, but of a PDF a copy without the annotations in which exported slides keep their notes."""
    file = contents.file()
    if contents.form != "pages":
        return file
    if (copy := _drawn(workspace, file, "bare.pdf")) is None:
        raise NotFound("That PDF could not be checked for notes, so it is not given.")
    return copy if copy.stat().st_size else file


def engraved(workspace: Path, contents: Contents) -> list[Path]:
    """None without the music extra, or for a file that Verovio cannot read, such as MIDI."""
    if contents.form != "score" or not contents.downloadable or not importlib.util.find_spec("verovio"):
        return []
    first = _drawn(workspace, contents.file(), "1.svg")
    return sorted(first.parent.glob("*.svg"), key=lambda page: int(page.stem)) if first else []


def _drawn(workspace: Path, source: Path, name: str) -> Path | None:
    status = source.stat()
    key = hashlib.sha256(ascii((str(source), status.st_size, status.st_mtime_ns)).encode()).hexdigest()[:32]
    target = workspace / "cache" / "pictures" / key / name
    refusal = target.with_suffix(".failed")
    if not target.exists():
        with _DRAWING, suppress(subprocess.TimeoutExpired):
            if not target.exists() and not refusal.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                command = [sys.executable, "-P", "-m", f"{__package__}.drawing_worker", str(source), str(target)]
                if subprocess.run(command, capture_output=True, timeout=_MOST_SECONDS, check=False).returncode:
                    refusal.touch()
    return target if target.exists() else None
