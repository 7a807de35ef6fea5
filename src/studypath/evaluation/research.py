"""A workspace's tools for researchers: click prediction, ablations, the graph test, tuning, and export."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

from studypath.engine.query import Query
from studypath.errors import StudypathError
from studypath.evaluation import studies
from studypath.evaluation.advising import ERROR_RATES, AdvisorEvaluation, evaluate_advisor
from studypath.evaluation.bench import Bench
from studypath.evaluation.clicks.bench import ClickBench
from studypath.evaluation.comparison import read_test
from studypath.evaluation.findings import Study
from studypath.evaluation.lists import ListBench
from studypath.evaluation.variants import model_names
from studypath.progress import Progress, part_of, silent
from studypath.readers.recbole.writer import write_atomic
from studypath.store import Store

_Names = str | Iterable[str]


class Research:
    """Nothing here changes the workspace or the model in use."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def study(
        self,
        models: _Names = (),
        *,
        clicks: bool = False,
        ablate: bool = False,
        graph_test: bool = False,
        tune: int = 0,
        seeds: int | None = None,
        split: Literal["time", "last"] | None = None,
        test: str | PathLike[str] | None = None,
        test_share: float = 0.2,
        k: int = 10,
        kind: _Names = (),
        only: _Names | None = None,
        progress: Progress = silent,
    ) -> Study:
        """Compare `models`, by default the engine, with the baselines, by paired tests.

        With `clicks` they predict labelled pairs. Else they make lists, and the options from `split` on are those of
        `Workspace.evaluate`. `ablate` and `graph_test` each add a table for every model. `tune` is a number of trials
        for every network.
        """
        design = studies.Design(model_names(_listed(models)), clicks, ablate, graph_test, tune, seeds)
        query = Query(k, _listed(kind), only=None if only is None else _listed(only))
        if clicks and (split or test or test_share != 0.2 or query != Query()):
            raise StudypathError("Click prediction makes no lists, so it takes no split, test, k, kind or only.")
        given = None if test is None else read_test(test)
        tables, edits, preparing = self._store.snapshot().tables, self._store.edits(), part_of(progress, 0, 0.05)
        bench: Bench = (
            ClickBench(tables, edits, preparing)
            if clicks
            else ListBench(tables, design.models, split, given, test_share, query, edits, preparing)
        )
        return studies.run(bench, design, part_of(progress, 0.05, 1))

    def advisor(
        self, error_rates: Sequence[float] = ERROR_RATES, *, networks: bool = True, progress: Progress = silent
    ) -> AdvisorEvaluation:
        """Simulate conversations under each policy. With `networks`, SCPR, ACDG and its ablations are trained too."""
        return evaluate_advisor(self._store.snapshot().tables, error_rates, networks, progress, self._store.edits())

    def export(self, folder: str | PathLike[str]) -> dict[Path, int]:
        """Write the stored tables as RecBole's atomic files. Gives each file's number of rows."""
        return write_atomic(self._store.snapshot().tables, Path(folder))


def _listed(names: _Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))
