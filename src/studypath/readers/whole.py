"""Small files that are read at once and must be right throughout: lists of ids and test splits."""

from pathlib import Path

import polars as pl

from studypath.data.tables import SCHEMAS, empty
from studypath.errors import StudypathError
from studypath.readers.base import LINE, PROBLEM, InputFile, Reading
from studypath.readers.finding import find_files
from studypath.readers.options import ReadOptions
from studypath.readers.plain import read_plain
from studypath.readers.scratch import Scratch


def table(path: Path, name: str, options: ReadOptions) -> pl.DataFrame:
    return pl.concat([empty(name), *_sound_rows(path, name, options)], how="diagonal").select(SCHEMAS[name].names())


def column(path: Path, name: str, options: ReadOptions) -> list[str]:
    return [value for rows in _sound_rows(path, name, options) for value in rows[name].to_list()]


def _sound_rows(path: Path, name: str, options: ReadOptions) -> list[pl.DataFrame]:
    frames, found = [], False
    with Scratch(options.max_unpacked_gb) as scratch:
        files = (file for file in find_files([path], scratch) if isinstance(file, InputFile))
        for reading in (reading for file in files for reading in read_plain(file, options, scratch, name)):
            if not isinstance(reading, Reading):
                continue
            found = True
            for batch in reading.batches:
                if not (rejected := batch.rows.drop_nulls(PROBLEM)).is_empty():
                    raise StudypathError(f"{reading.name}, line {rejected[LINE][0]}: {rejected[PROBLEM][0]}.")
                frames.append(batch.rows)
    if not found:
        raise StudypathError(f"{path} holds no table.")
    return frames
