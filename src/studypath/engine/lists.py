"""Many learners' lists as one table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from studypath.data.histories import Histories
from studypath.engine.query import Query
from studypath.engine.recommender import Recommender
from studypath.progress import Progress, silent

SCHEMA = pl.Schema({"learner": pl.String(), "rank": pl.Int64(), "resource": pl.String(), "score": pl.Float32()})


def list_table(
    recommender: Recommender, learners: list[str], histories: Histories, query: Query, now: float,
    progress: Progress = silent,
) -> pl.DataFrame:  # fmt: skip
    """The columns learner, rank (from 1), resource and score. `histories` has a row for each of `learners`."""
    names, ids = pl.Series(learners, dtype=pl.String), pl.Series(recommender.catalogue.ids, dtype=pl.String)

    def parts() -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=SCHEMA)
        for batch, resources, scores in recommender.rank_all(histories, query, now):
            row, place = (scores > -np.inf).nonzero()
            columns = names.gather(row + batch.start), place + 1, ids.gather(resources[row, place]), scores[row, place]
            yield pl.DataFrame(dict(zip(SCHEMA, columns, strict=True)), SCHEMA)
            progress("Ranking", batch.stop / len(histories))

    return pl.concat(parts())
