"""From cells of text to typed rows of a plain table, each sound or rejected with its cause."""

import json
import re
from collections.abc import Callable

import polars as pl

from studypath.data.tables import SCHEMAS
from studypath.data.vocabulary import canonical_action, canonical_kind, canonical_relation, canonical_role
from studypath.readers.base import ID_COLUMNS, LINE, MAX_ID_BYTES, PROBLEM, Batch
from studypath.readers.columns import Layout
from studypath.readers.numbers import DURATION_COLUMNS, NUMBER_COLUMNS, Numbers
from studypath.readers.options import ReadOptions
from studypath.readers.sheet import ITEM_END, Chunk, Sheet
from studypath.readers.synonyms import REQUIRED
from studypath.readers.times import TIME_COLUMNS, Times, join_date_and_time

_LISTS = ("tags", "aliases")
_WORDS: dict[str, Callable[[str], str]] = {
    "action": canonical_action,
    "kind": canonical_kind,
    "role": canonical_role,
    "relation": canonical_relation,
}
_TYPED = (*NUMBER_COLUMNS, *DURATION_COLUMNS, *TIME_COLUMNS, "visible")
_NO_TEXT = ["", "\\N", "NULL"]
# "NA" and "none" can be an id or a title, but not a number or a date.
_NO_VALUE = [*_NO_TEXT, "null", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "none", "-", "—"]
_BOOLEANS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "visible", "published", "wahr", "vrai", "是"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "hidden", "unpublished", "falsch", "faux", "否"], False),
}
_LABELS = {word: "click" if clicked else "dismiss" for word, clicked in (_BOOLEANS | {"-1": False}).items()}
_TOTALS = ["Total", "TOTAL", "total", "Totals", "Grand Total", "Sum", "合计", "总计"]


class Cleaner:
    """Cleans the chunks of one sheet, in order."""

    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self._remarks = sheet.remarks
        self._numbers = Numbers(sheet, options.decimal)
        self._times = Times(sheet, options)
        self._describe(sheet.layout)
        if sheet.rows_above:
            self._remarks.note(f"Rows above the header were passed over: {sheet.rows_above}.")
        if "label" in sheet.layout.positions:
            self._remarks.note("A label of 1 was taken as a click, and one of 0 as a dismissal.")
        if kind := sheet.layout.implied.get("kind"):
            self._remarks.note(f"There is no kind column, so every row was taken as a {kind}.")

    def clean(self, chunk: Chunk) -> Batch:
        layout = chunk.layout
        self._describe(layout)
        cells = chunk.cells.with_columns(tidy_cells(chunk.cells[column]) for column in layout.positions)
        cells = join_date_and_time(cells.filter(~_holds_no_data(layout)))
        if cells[PROBLEM].null_count() < cells.height:
            # The fields of a broken row are out of place, and must not make the file's dates look ambiguous.
            cells = cells.with_columns(pl.when(pl.col(PROBLEM).is_null()).then(pl.col(layout.positions)))
        values = pl.DataFrame([self._parse(cells, column, layout).alias(column) for column in layout.positions])
        values = _with_defaults(values, layout)
        rows = values.with_columns(cells[LINE], _problems(cells, values, layout))
        return Batch(layout.table, rows, chunk.cells.height - cells.height, chunk.done)

    def _describe(self, layout: Layout) -> None:
        self._remarks.columns, self._remarks.unknown_columns = layout.columns, layout.unknown

    def _parse(self, cells: pl.DataFrame, column: str, layout: Layout) -> pl.Series:
        text = cells[column]
        if column in TIME_COLUMNS:
            return self._times.parse(cells, column)
        if column in NUMBER_COLUMNS or column in DURATION_COLUMNS:
            return self._numbers.parse(cells, column, layout.unit(column))
        if column in _WORDS:
            words = {word: _WORDS[column](word) for word in text.drop_nulls().unique()}
            return text.replace({word: canonical for word, canonical in words.items() if word != canonical})
        if column in _LISTS:
            return pl.Series([_items(cell) if cell else [] for cell in text], dtype=pl.List(pl.String))
        if column == "visible":
            return text.str.to_lowercase().replace_strict(_BOOLEANS, default=None, return_dtype=pl.Boolean)
        return text


def is_ascii(text: pl.Series) -> bool:
    return text.str.len_bytes().eq(text.str.len_chars()).all()


def tidy_cells(text: pl.Series) -> pl.Series:
    if not is_ascii(text):
        # macOS stores accents as separate characters; they must match the same letters from other systems.
        text = text.str.normalize("NFC").str.strip_chars_start("\ufeff")
        if text.name not in ID_COLUMNS:
            text = text.str.replace_all("\xa0", " ", literal=True)
    text = text.str.strip_chars()
    absent = _NO_VALUE if text.name in _TYPED else _NO_TEXT
    if text.name in ("opens", "closes"):
        absent = [*absent, "0"]  # Moodle and others write 0 for a date that is not set.
    return text.set(text.is_in(absent).fill_null(False), None)


def _holds_no_data(layout: Layout) -> pl.Expr:
    """The header again, as in files that were joined, or a spreadsheet's row of totals."""
    header = pl.all_horizontal(pl.col(column).eq_missing(name) for column, name in layout.columns.items())
    first, *others = sorted(layout.positions, key=layout.positions.__getitem__)
    labels = [pl.col(column).is_null() for column in others if column not in _TYPED]
    if not labels:
        return header
    return header | pl.all_horizontal(pl.col(first).is_in(_TOTALS).fill_null(False), *labels)


def _items(cell: str) -> list[str]:
    if ITEM_END in cell:
        items = cell.split(ITEM_END)
    elif listed := re.fullmatch(r"\[(.*)\]|\{(.*)\}", cell, re.DOTALL):
        items = _written_list(listed[1] or listed[2] or "")
    else:
        items = re.split(r"[|;；\n]" if re.search(r"[|;；\n]", cell) else "[,，、]", cell)
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def _written_list(inner: str) -> list[str]:
    """The inside of a list as JSON, Python or PostgreSQL writes it."""
    items = []
    for double, single, bare in re.findall(r"""\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^,]+))""", inner):
        try:
            items.append(json.loads(double).replace("\0", "").encode().decode() if double else single or bare)
        except ValueError:
            items.append(double[1:-1])
    return items


def _with_defaults(values: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    if layout.table == "resources" and "kind" not in values.columns:
        values = values.with_columns(kind=pl.lit(layout.implied["kind"]))
    if layout.table in ("events", "links"):
        schema = SCHEMAS[layout.table]
        values = values.with_columns(pl.lit(None, schema[name]).alias(name) for name in schema if name not in values)
    if layout.table == "events":
        if "label" in values:
            labelled = pl.col("label").str.to_lowercase().replace_strict(_LABELS, default=None, return_dtype=pl.String)
            values = values.with_columns(action=labelled)
        usual = (
            pl.when(pl.col("resource").is_null())
            .then(pl.lit("search"))
            .when(pl.col("score").is_not_null())
            .then(pl.lit(layout.implied.get("action", "view")))
            .otherwise(pl.lit("view"))
        )
        values = values.with_columns(pl.col("action").fill_null(usual))
    return values.select(name for name in SCHEMAS.get(layout.table, values.schema) if name in values)


def _problems(cells: pl.DataFrame, values: pl.DataFrame, layout: Layout) -> pl.Series:
    """The first thing wrong with each row."""
    problems = cells[PROBLEM]

    def check(column: str, failed: pl.Series, complaint: str) -> None:
        nonlocal problems
        if failed.any():
            shown = (" '" + cells[column].str.head(60).str.replace_all(r"\p{Cc}", " ") + "'").fill_null("")
            problems = problems.fill_null(pl.select(pl.when(failed).then(column + shown + f" {complaint}")).to_series())

    for column in REQUIRED[layout.table]:
        missing = values[column].is_null()
        if layout.table == "events" and column == "resource":
            missing &= values["query"].is_null()
        if missing.any():
            problems = problems.fill_null(pl.select(pl.when(missing).then(pl.lit(f"{column} is missing"))).to_series())
    for column in (column for column in layout.positions if column in values):
        text, value = cells[column], values[column]
        if column in _TYPED:
            check(column, text.is_not_null() & value.is_null(), f"is not {_expected(column)}")
        elif column in ID_COLUMNS or column in _WORDS:
            check(column, text.str.contains(r"[\x00-\x1f]"), "holds a line break or another control character")
            check(column, text.str.len_bytes() > MAX_ID_BYTES, f"is over {MAX_ID_BYTES} bytes long")
        else:
            check(column, text.str.contains("\0", literal=True), "holds a NUL character")
        if column == "progress":
            check(column, ~value.is_between(0, 1), "is not between 0 and 1, or 0% and 100%")
        elif column in DURATION_COLUMNS:
            check(column, value < 0, "is negative")
    return problems.alias(PROBLEM)


def _expected(column: str) -> str:
    if column in TIME_COLUMNS:
        return "a valid date or time"
    if column in DURATION_COLUMNS:
        return "a duration such as 90, 1:30 or 5 min"
    return "true or false" if column == "visible" else "a number"
