"""What the readers of documents and captions share in opening a file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studypath.data.segments import UnreadableLecture
from studypath.errors import StudypathError
from studypath.readers.base import InputFile
from studypath.readers.failures import reading
from studypath.readers.text import TextFile, open_bytes

MAX_FILE_BYTES = 1_000_000_000
MAX_TEXT_BYTES = 10_000_000

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Refuses an empty or oversized file, and turns every failure to read into an `UnreadableLecture`."""
    try:
        with reading("The file"):
            size = path.stat().st_size
            if not size:
                raise UnreadableLecture("The file is empty.")
            if size > MAX_FILE_BYTES:
                raise over_limit(f"{MAX_FILE_BYTES // 10**6:,} MB")
            yield
    except StudypathError as error:
        raise UnreadableLecture(str(error)) from error


def over_limit(limit: str) -> UnreadableLecture:
    return UnreadableLecture(f"The file is over the limit of {limit}. Split it into smaller files.")


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """The file's text, and notes on how it was decoded."""
    with open_bytes(path) as (content, _):
        if len(content.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
            raise over_limit(f"{MAX_TEXT_BYTES // 10**6} MB of text")
    file = TextFile(InputFile(path, "The file"), encoding)
    text = "".join(block.text for block in file.blocks())
    if "\0" in text:
        raise UnreadableLecture("The file holds binary data, not text.")
    if not text.strip():
        raise UnreadableLecture("The file is empty.")
    return _COLOUR_CODE.sub("", text), file.remarks().notes
