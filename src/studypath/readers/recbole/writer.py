"""The plain tables as atomic files, which RecBole loads and `ingest` reads back unchanged."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from studypath.data.output import replacing
from studypath.data.tables import Tables
from studypath.errors import StudypathError
from studypath.measure.splits import PART_NAMES, TEST, TRAINING, given_part
from studypath.readers.recbole.files import TABLES
from studypath.readers.recbole.tokens import escaped
from studypath.readers.synonyms import REQUIRED

_FIELDS = {
    "events": {"learner": "user_id", "resource": "item_id", "time": "timestamp", "score": "rating", "id": "event_id"},
    "resources": {"id": "item_id"},
    "links": {"source": "head_id", "relation": "relation_id", "target": "tail_id"},
    "concepts": {"id": "concept_id"},
    "members": {"learner": "user_id", "resource": "item_id"},
}
_PART_SUFFIXES = [f"{part}.inter" for part in PART_NAMES]
_LOADED = {
    "inter": ("user_id", "item_id", "timestamp", "label"),
    "item": ("item_id",),
    "kg": ("head_id", "relation_id", "tail_id"),
    "link": ("item_id", "entity_id"),
}


def write_atomic(tables: Tables, folder: Path) -> dict[Path, int]:
    """Gives each file's number of rows. RecBole wants the files named after their folder."""
    if tables.events.is_empty():
        raise StudypathError("There are no events to export, and RecBole needs them. Run `studypath ingest` first.")
    name, files = folder.resolve().name, dict(_files(tables))
    for suffix in (*TABLES, "link", *_PART_SUFFIXES):
        if suffix not in files and (stale := folder / f"{name}.{suffix}").exists():
            raise StudypathError(f"{stale} would be read as a part of this export. Remove it, or name another folder.")
    for suffix, rows in files.items():
        with replacing(folder / f"{name}.{suffix}") as draft:
            _as_text(rows).write_csv(draft, separator="\t", quote_style="never")
    with replacing(folder / f"{name}.yaml") as draft:
        draft.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in _settings(files).items()))
    return {folder / f"{name}.{suffix}": len(rows) for suffix, rows in files.items()}


def _files(tables: Tables) -> Iterator[tuple[str, pl.DataFrame]]:
    for suffix, table in TABLES.items():
        rows: pl.DataFrame = getattr(tables, table)
        if rows.is_empty():
            continue
        used = [column.name for column in rows if column.name in REQUIRED[table] or column.explode().count()]
        fields = rows.select(used).rename(_FIELDS[table], strict=False)
        if table != "events":
            yield suffix, fields
            continue
        if (rows["action"] == "dismiss").any():
            fields = fields.with_columns(label=(rows["action"] != "dismiss").cast(pl.Float64))
        parts = rows.select(given_part().fill_null(TRAINING)).to_series()
        if (parts == TEST).any():
            yield from ((_PART_SUFFIXES[part], fields.filter(parts == part)) for part in parts.unique().sort())
        else:
            yield suffix, fields
    if not tables.links.is_empty():
        ends = pl.concat([tables.links["source"], tables.links["target"]]).implode()
        yield "link", tables.resources.filter(pl.col("id").is_in(ends)).select(item_id="id", entity_id="id")


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    def field(column: pl.Series) -> pl.Series:
        if column.dtype == pl.Float64:
            return column.alias(f"{column.name}:float")
        if column.dtype != pl.List:
            return escaped(column.cast(pl.String)).alias(f"{column.name}:token")
        items = column.explode().drop_nulls().unique()
        joined = column.list.eval(pl.element().replace(items, escaped(items, in_sequence=True))).list.join(" ")
        return joined.replace("", None).alias(f"{column.name}:token_seq")

    return pl.DataFrame([field(column) for column in rows])


def _settings(files: dict[str, pl.DataFrame]) -> dict[str, Any]:
    """RecBole's configuration for these files."""
    columns = {suffix.rpartition(".")[2]: rows.columns for suffix, rows in files.items()}
    loaded = {kind: [name for name in _LOADED[kind] if name in columns[kind]] for kind in _LOADED if kind in columns}
    settings: dict[str, Any] = {"encoding": "utf-8", "load_col": loaded}
    if "label" in loaded["inter"]:
        settings["val_interval"] = {"label": "[1,1]"}
    if "inter" not in files:
        settings["benchmark_filename"] = [part for part in PART_NAMES if f"{part}.inter" in files]
    return settings
