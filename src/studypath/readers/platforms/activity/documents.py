"""The objects of a JSON log, a block at a time: one on each line, in an array, or spread over lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from hashlib import blake2b
from io import BytesIO
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple
from uuid import UUID

import msgspec
import numpy as np
import polars as pl

from studypath.errors import StudypathError
from studypath.readers.base import Batch, InputFile, Reading, Remarks
from studypath.readers.columns import Layout
from studypath.readers.options import ReadOptions
from studypath.readers.platforms.activity.acts import Act, acts_batch, frame_of
from studypath.readers.scratch import Scratch
from studypath.readers.sheet import Sheet
from studypath.readers.text import MAX_RECORD_CHARS, Block, TextFile
from studypath.readers.times import Times

Json = str | bytes | msgspec.Raw
Converter = Callable[[Json], Sequence[Act]]
"""One object can wrap many acts."""

_BATCH_ROWS = 40_000
_BLOCK_CHARS, _FRAME_ROWS = 250_000, 2000
"""Few enough to stay in the processor's cache."""
_WRAPPER = re.compile(rb'"(?:statements|data)"\s*:\s*\[')


class Objects(NamedTuple):
    texts: Sequence[Json]
    lines: Sequence[int]
    done: float


def has_keys(text: str, *keys: str) -> bool:
    """Each may be a pattern."""
    return all(re.search(rf'"(?:{key})"\s*:', text) for key in keys)


def objects_of(text: TextFile) -> Iterator[Objects]:
    with closing(text.blocks(_BLOCK_CHARS, whole_lines=False)) as blocks:
        head = next(blocks, Block("", 1, 1)).text
    lined = re.search(r'^(?:[^\s"{][^"{\n]*)?\{".*\}[ \t]*$', head, re.MULTILINE)
    if lined and not re.match(r"\s*(?:\[\s*[\[{]|\{[^\n]*[\[{]\n|\{\s*\n)", head):
        return map(_on_lines, text.blocks(_BLOCK_CHARS))
    return _anywhere(text)


def _on_lines(block: Block) -> Objects:
    texts = BytesIO(block.text.encode()).readlines()  # Several times faster than `split` on long lines
    if set(map(itemgetter(0), texts)) == {ord("{")}:
        return Objects(texts, range(block.first_line, block.first_line + len(texts)), block.done)
    numbered = enumerate(block.text[:-1].split("\n"), block.first_line)
    filled = {line: text[max(text.find("{"), 0) :] for line, text in numbered if text.strip(" \t\x1a")[:1] not in "#"}
    return Objects(list(filled.values()), list(filled), block.done)


def _anywhere(text: TextFile) -> Iterator[Objects]:
    rest, line, unwrapped = b"", 1, False
    for block in text.blocks(whole_lines=False):
        data = rest + block.text.encode()
        starts, ends = _outermost(data)
        if not len(ends) and not unwrapped and (wrapper := _WRAPPER.search(data, 0, 2000)):
            # One object holds the whole log, so its list is read in its place.
            data, line, unwrapped = data[wrapper.end() :], line + data.count(b"\n", 0, wrapper.end()), True
            starts, ends = _outermost(data)
        breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        texts = [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=False)]
        # Only the first can have begun in an earlier block.
        _check_length(texts[0] if texts else data, text.name, line)
        yield Objects(texts, (line + breaks.searchsorted(starts[: len(ends)])).tolist(), block.done)
        used = ends[-1] if len(ends) else 0
        rest, line = data[used:], line + int(breaks.searchsorted(used))
    if (start := rest.find(b"{")) >= 0:
        yield Objects([rest[start:]], [line + rest.count(b"\n", 0, start)], 1)


def _check_length(one: bytes, name: str, line: int) -> None:
    if len(one) > MAX_RECORD_CHARS:
        raise StudypathError(f"{name}, line {line}: a JSON object is over {MAX_RECORD_CHARS:,} bytes long.")


def _outermost(data: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Where the outermost objects start and end. The last may have no end."""
    codes = np.frombuffer(data.replace(b"\\\\", b"..").replace(b'\\"', b".."), np.uint8)
    places = np.flatnonzero((codes == ord('"')) | (codes == ord("{")) | (codes == ord("}")))
    quotes = codes[places] == ord('"')
    places = places[~(quotes | np.logical_xor.accumulate(quotes))]
    opens = codes[places] == ord("{")
    depth = np.where(opens, 1, -1).cumsum()
    # A brace that closes nothing, such as a wrapper's, moves the floor down.
    floor = np.minimum.accumulate(np.minimum(depth, 0))
    inside = depth > floor
    turns = np.flatnonzero(inside != np.append(False, inside[:-1]))
    return places[turns[::2]], places[turns[1::2]] + 1


def acts_in(text: Json, convert: Converter) -> Sequence[Act]:
    try:
        return convert(text)
    except msgspec.DecodeError as error:
        # The message names a field and its type, never a value.
        return [Act(problem=str(error).replace("`", ""))]
    except (RecursionError, UnicodeError):
        return [Act(problem="JSON is malformed")]


def batches_of(blocks: Iterable[Objects], convert: Converter, times: Times) -> Iterator[Batch]:
    acts: list[Act] = []
    lines: list[int] = []
    frames = []
    for block in blocks:
        try:
            found = list(map(convert, block.texts))
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            found = [acts_in(text, convert) for text in block.texts]
        acts += chain.from_iterable(found)
        lines += chain.from_iterable(map(repeat, block.lines, map(len, found)))
        if len(acts) >= _FRAME_ROWS:
            frames.append(frame_of(acts, lines))
            acts, lines = [], []
        if sum(map(len, frames)) >= _BATCH_ROWS:
            yield acts_batch(pl.concat(frames, rechunk=True), times, block.done)
            frames = []
    yield acts_batch(pl.concat([*frames, frame_of(acts, lines)], rechunk=True), times, 1)


def read(convert: Converter, file: InputFile, options: ReadOptions, scratch: Scratch) -> Iterator[Reading]:
    text = TextFile(file, options.encoding)
    remarks = text.remarks()
    batches = batches_of(objects_of(text), convert, iso_times(file.name, options, remarks))
    yield Reading(file.name, "events", batches, remarks)


def iso_times(name: str, options: ReadOptions, remarks: Remarks) -> Times:
    """These logs write the year first, so there is never a need to read ahead."""
    return Times(Sheet(name, Layout("events", (), {}), lambda: iter(()), typed=True, remarks=remarks), options)


def event_id(given: str) -> str:
    return given.lower().removeprefix("urn:uuid:")


def content_id(*content: object) -> str:
    """For what comes without an id: the same each time that it is sent or imported."""
    return str(UUID(bytes=blake2b(msgspec.json.encode(content), digest_size=16).digest(), version=5))
