"""Splits delimited text into records, so that a stray quote costs one line and never its neighbours.

CSV libraries read on from an unclosed quote to the next one, and do not tell physical lines. Here every line is first
taken alone; only one that leaves a quote open is joined with those after it, and only if the result is well formed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import polars as pl

from studypath.readers.base import LINE, PROBLEM
from studypath.readers.text import MAX_RECORD_CHARS, Block

FIELDS = "fields"
_TEXT = pl.col("text")
_STRAY_QUOTE = 'a stray quote: a field that starts with " must end with ", and quotes within it are doubled'


class Splitter:
    def __init__(self, separator: str, width: int | None = None, one_line: Sequence[int] = ()) -> None:
        """Once the header is known, `width` is its number of fields and `one_line` those that are no prose."""
        self._separator, self._width, self._one_line = separator, width, one_line
        mark = rf"\x{ord(separator):02x}"
        # A quote that does not start its field is ordinary text, as in: 12" vinyl.
        bare = rf' *(?:[^" {mark}\n][^{mark}\n]*)?'
        field = rf'(?: *"[^"]*(?:""[^"]*)*" *|{bare})'
        simple = rf'(?:"[^"{mark}]*"|[^"{mark}]*)'
        self._field_pattern = field + mark
        self._whole_pattern = rf"^(?:{field}{mark})*{field}$"
        self._simple_pattern = rf"^(?:{simple}{mark})*{simple}$"
        opened = r' *+"[^"]*+(?:""[^"]*+)*+'
        leading = rf'(?:(?>{opened}" *|{bare}){mark})*+'
        self._record = re.compile(rf'{leading}(?>{opened}" *|{bare})\n')
        self._unfinished = re.compile(rf"{leading}{opened}\Z")

    def split(self, blocks: Iterable[Block]) -> Iterator[tuple[pl.DataFrame, float]]:
        """For each block, its records that are not empty (`LINE`, `FIELDS`, `PROBLEM`) and the share of the file."""
        rest: Block | None = None
        for block in blocks:
            if rest:
                block = Block(rest.text + block.text, rest.first_line, block.done)
            records, rest = self._records(block, last=False)
            yield records, block.done
        if rest:
            yield self._records(rest, last=True)[0], rest.done

    def _records(self, block: Block, last: bool) -> tuple[pl.DataFrame, Block | None]:
        lines = pl.Series("text", [block.text[:-1]]).str.split("\n").explode().to_frame()
        records = lines.with_row_index(LINE, block.first_line).with_columns(pl.lit(None, pl.String).alias(PROBLEM))
        rest = None
        fields = _TEXT.str.split(self._separator)
        if '"' in block.text:
            if lines.select(_TEXT.str.contains(self._simple_pattern).all()).item():
                fields = _TEXT.str.replace_all('"', "", literal=True).str.split(self._separator)
            else:
                records, rest = self._join_open_lines(records, block, last)
                fields = (_TEXT + self._separator).str.extract_all(self._field_pattern).list.eval(_unquoted())
        if "\0" in block.text:
            nul = pl.when(_TEXT.str.contains("\0", literal=True)).then(pl.lit("the row holds a NUL character"))
            records = records.with_columns(pl.coalesce(PROBLEM, nul))
        filled = _TEXT.str.contains(rf'[^\s"\x1a\x{ord(self._separator):02x}]')
        return records.filter(filled).select(LINE, fields.alias(FIELDS), PROBLEM), rest

    def _join_open_lines(self, records: pl.DataFrame, block: Block, last: bool) -> tuple[pl.DataFrame, Block | None]:
        broken = records["text"].str.contains(self._whole_pattern).not_().arg_true().to_list()
        if not broken:
            return records, None
        texts = block.text[:-1].split("\n")
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        problems: list[str | None] = [None] * len(texts)
        rest, resume = None, 0
        for at in broken:
            if at < resume:
                continue
            record = self._record.match(block.text, starts[at])
            if record and not self._are_rows(record[0]):
                resume = at + record[0].count("\n")
                texts[at:resume] = [record[0][:-1], *[""] * (resume - at - 1)]
            elif (
                not last
                and starts[-1] - starts[at] < MAX_RECORD_CHARS
                and self._unfinished.match(block.text, starts[at])
            ):
                rest = Block(block.text[starts[at] :], block.first_line + at, block.done)
                del texts[at:], problems[at:]
                break
            else:
                problems[at] = _STRAY_QUOTE
        joined = pl.DataFrame({"text": texts, PROBLEM: problems}, schema={"text": pl.String, PROBLEM: pl.String})
        return joined.with_row_index(LINE, block.first_line), rest

    def _are_rows(self, record: str) -> bool:
        """Whether a well-formed record of several lines is really two stray quotes with other rows between them."""
        like_rows = [line.count(self._separator) + 1 == self._width for line in record.split("\n") if line.strip()]
        if not any(like_rows[1:]):
            return False
        fields = re.findall(self._field_pattern, record[:-1] + self._separator)
        if len(fields) < (self._width or 0) or any("\n" in fields[at] for at in self._one_line):
            return True
        return len(like_rows) > 2 and all(like_rows)


def _unquoted() -> pl.Expr:
    field = pl.element().str.head(-1).str.strip_chars(" ")
    inner = field.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    return pl.when(field.str.starts_with('"')).then(inner).otherwise(field)
