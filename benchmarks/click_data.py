"""Last.FM and Book-Crossing with their knowledge graphs, as the papers on click prediction use them."""

from pathlib import Path

import polars as pl

from benchmarks.process import REPOSITORY
from studypath.data.tables import Tables, empty
from studypath.evaluation.clicks.split import Labelled

CLICKS = REPOSITORY.parent / "shared" / "data" / "clicks"
NAMES = ("lastfm", "bookcrossing")


def click_tables(folder: Path) -> Tables:
    """What `ingest` makes of a table of learner, resource and label, and one of links. An item is its own entity."""

    def read(pattern: str, *columns: str) -> pl.DataFrame:
        path = next(folder.glob(pattern))
        return pl.read_csv(path, separator="\t", has_header=False, new_columns=columns, infer_schema=False)

    action = pl.col("label").replace_strict({"1": "click", "0": "dismiss"})
    events = read("ratings_final.txt*", "learner", "resource", "label").select("learner", "resource", action=action)
    links = read("kg_final.txt*", "source", "relation", "target")
    return Tables(
        links=pl.concat([empty("links"), links], how="diagonal"),
        events=pl.concat([empty("events"), events], how="diagonal"),
    )


def labelled(name: str, data: Path = CLICKS) -> Labelled:
    """`labelled("lastfm").split(seed)` has `dataset`, `clicks` and `test`. The tables use the seeds 0 to 4."""
    return Labelled.of(click_tables(data / name))
