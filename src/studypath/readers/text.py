"""The text of a file, perhaps gzipped, in blocks of whole lines."""

import gzip
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

import chardet

from studypath.errors import StudypathError
from studypath.readers.base import InputFile, Remarks

BLOCK_CHARS = 4_000_000
MAX_RECORD_CHARS = 16_000_000
_SAMPLE_BYTES, _LEAD_BYTES = 100_000, 2048


@dataclass(frozen=True)
class Block:
    text: str
    """Whole lines, each ended by a line feed."""
    first_line: int
    done: float


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file's content, unzipped if need be, and the file itself, whose position tells the progress."""
    with path.open("rb") as raw:
        yield cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if raw.peek(2).startswith(b"\x1f\x8b") else raw, raw


class TextFile:
    def __init__(self, file: InputFile, encoding: str | None) -> None:
        self.name = file.name
        self._path = file.path
        self._encoding = encoding or "ascii"
        self._remarks = Remarks()
        # ASCII says nothing of the encoding. Looking ahead for anything else would read most logs twice.
        self._undecided = encoding is None and _starts_as_ascii(file.path)
        if encoding is None and not self._undecided:
            self._detect()

    def remarks(self) -> Remarks:
        """Complete once the last block has been read."""
        return self._remarks

    def blocks(self, chars: int | None = None, whole_lines: bool = True) -> Generator[Block]:
        """Without `whole_lines`, a block ends anywhere, and lines may have any length."""
        size, line, chars, passed = self._path.stat().st_size, 1, chars or BLOCK_CHARS, 0
        while True:
            tentative = self._undecided
            with (
                open_bytes(self._path) as (content, raw),
                io.TextIOWrapper(content, self._encoding, errors="surrogateescape") as stream,
            ):
                for start in range(0, passed, BLOCK_CHARS):
                    stream.read(min(BLOCK_CHARS, passed - start))
                while text := self._read(stream, chars, line, whole_lines, tentative):
                    yield Block(text.removeprefix("\ufeff") if line == 1 else text, line, raw.tell() / size)
                    line, passed = line + text.count("\n"), passed + len(text)
            if text is not None:
                return
            self._detect()

    def _detect(self) -> None:
        self._encoding, self._undecided = _detect_encoding(self._path), False
        if not self._encoding.lower().startswith(("utf", "ascii")):
            self._remarks.note(f"The text was read as {self._encoding}. If it looks wrong, give --encoding.")

    def _read(self, stream: io.TextIOBase, chars: int, line: int, whole_lines: bool, tentative: bool) -> str | None:
        """None where a text that was taken for ASCII turns out not to be."""
        text = ""
        try:
            text = stream.read(chars) + (stream.readline(MAX_RECORD_CHARS + 1) if whole_lines else "")
            if not text.isascii():
                if tentative:
                    return None
                text.encode()
        except UnicodeError as error:
            # Bytes that do not decode became lone surrogates, so encoding them again finds their line.
            line += text.count("\n", 0, getattr(error, "start", 0))
            raise StudypathError(
                f"{self.name}, line {line}{'' if text else ' or later'}: the text is not valid {self._encoding}. "
                "Name the file's encoding with --encoding, or save it as UTF-8."
            ) from None
        end = len(text) - text.endswith("\n")
        if end - text.rfind("\n", 0, end) - 1 > MAX_RECORD_CHARS:
            line += text.count("\n", 0, end)
            raise StudypathError(f"{self.name}, line {line}: the line is over {MAX_RECORD_CHARS:,} characters long.")
        return text if text.endswith("\n") or not (text and whole_lines) else text + "\n"


def _starts_as_ascii(path: Path) -> bool:
    """UTF-16 and ISO 2022 can keep to its bytes too."""
    with open_bytes(path) as (content, _):
        return (start := _sample(content)).isascii() and _guess(start) == "ascii"


def _detect_encoding(path: Path) -> str:
    """From the first stretch that holds anything but ASCII."""
    with open_bytes(path) as (content, _):
        first = sample = _sample(content)
        while sample and sample.isascii():
            sample = _sample(content)
    # chardet weighs only a sample's start. That stays too, since a page declares its encoding there.
    if (foreign := re.search(rb"[\x80-\xff]", sample)) and foreign.start() > 2 * _LEAD_BYTES and b"\0" not in sample:
        sample = sample[:_LEAD_BYTES] + sample[foreign.start() - _LEAD_BYTES :]
    return _guess(sample or first)


def _sample(content: BinaryIO) -> bytes:
    return content.read(_SAMPLE_BYTES) + content.readline(_SAMPLE_BYTES)


def _guess(sample: bytes) -> str:
    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=False)
    return guess["encoding"] or "utf-8"
