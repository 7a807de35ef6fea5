"""From events to labelled pairs, and from those to training, validation and test rows."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from studypath.data.arrays import Ints
from studypath.data.clicks import Clicks, Pairs
from studypath.data.dataset import Activity, Dataset
from studypath.data.records import UNLISTED_KIND
from studypath.data.tables import Tables
from studypath.errors import StudypathError
from studypath.evaluation.exam import histories_of, numbered
from studypath.measure.splits import PAIR, TEST, TRAINING, VALIDATION, given_part, with_reasons
from studypath.models.neural.steps import only_steps

SHARES = {TRAINING: 0.6, VALIDATION: 0.2, TEST: 0.2}
FEWEST_NON_CLICKS = 0.1
"""Where a smaller share of the pairs are non-clicks, more are sampled."""
_DRAWS = 20


@dataclass(frozen=True)
class ClickSplit:
    dataset: Dataset
    """A history for every learner, of their training clicks alone. It may be empty."""
    clicks: Clicks
    test: Pairs


@dataclass(frozen=True)
class Labelled:
    """A platform's distinct pairs of learner and resource, each a click or not."""

    tables: Tables
    dataset: Dataset
    """The catalogue, with no activity."""
    learners: list[str]
    pairs: Pairs
    parts: Ints | None
    """Each pair's part, where the data came already split."""

    @staticmethod
    def of(tables: Tables) -> "Labelled":
        """A pair is a click unless the learner's last word on it is against it."""
        events = _with_zeros_dismissed(tables.events.drop_nulls("resource"))
        named = pl.concat([events.select(*PAIR, part=given_part()), tables.members.select(PAIR)], how="diagonal")
        pairs = with_reasons(named, tables, events).filter(pl.col("reason").ne_missing("staff"))
        if pairs.is_empty():
            raise StudypathError("There is no activity to evaluate. Run `studypath ingest` on your events first.")
        parts = pairs.join(named.group_by(PAIR).agg(pl.max("part")), PAIR, maintain_order="left")["part"]
        dataset = Dataset.from_tables(_catalogue_tables(tables, pairs["resource"]))
        learners = pairs["learner"].unique(maintain_order=True).to_list()
        numbers = numbered(pairs["learner"], learners), numbered(pairs["resource"], dataset.catalogue.ids)
        given = parts.fill_null(TRAINING).to_numpy() if (parts == TEST).any() else None
        labels = Pairs(*numbers, pairs["reason"].is_null().to_numpy())
        return Labelled(replace(tables, events=events), dataset, learners, labels, given)

    @property
    def needs_sampling(self) -> bool:
        return bool((~self.pairs.clicked).mean() < FEWEST_NON_CLICKS)

    def split(self, seed: int) -> ClickSplit:
        """At random by row, unless the data came split. The seed also draws any non-clicks that are needed."""
        rng = np.random.default_rng(seed)
        pairs, origin = self.pairs, np.arange(len(self.pairs.clicked))
        if self.needs_sampling:
            pairs, origin = _with_sampled(pairs, rng)
        parts = _dealt(len(origin), SHARES, rng) if self.parts is None else self.parts[origin]
        if not (parts == VALIDATION).any():
            parts = np.where(parts == TEST, TEST, _dealt(len(parts), {TRAINING: 0.75, VALIDATION: 0.25}, rng))
        training, validation, test = (_taken(pairs, np.flatnonzero(parts == part)) for part in SHARES)
        if any(len(np.unique(rows.clicked)) < 2 for rows in (training, validation, test)):
            raise StudypathError(
                "There is too little activity to predict clicks: training, validation and test rows must each hold "
                f"both clicks and non-clicks. Clicks: {pairs.clicked.sum():,}. Non-clicks: {(~pairs.clicked).sum():,}."
            )
        return ClickSplit(self._dataset_of(training), Clicks(training, validation), test)

    def _dataset_of(self, training: Pairs) -> Dataset:
        catalogue, learners = self.dataset.catalogue, pl.Series(self.learners)
        names = learners.gather(training.history), pl.Series(catalogue.ids).gather(training.resource)
        clicks = pl.DataFrame(dict(zip(PAIR, names, strict=True))).filter(pl.Series(training.clicked))
        events, members = (
            table.join(clicks, PAIR, "semi", maintain_order="left")
            for table in (self.tables.events, self.tables.members)
        )
        if events["time"].null_count() == len(events):
            # The order of a benchmark's rows follows its ids, and those were given out in the order of the clicks.
            events = events[np.random.default_rng(0).permutation(len(events))]
        found = Activity.from_tables(Tables(members=members, events=events), catalogue)
        histories = histories_of(learners, found)
        activity = replace(found, learners=self.learners, histories=histories, staff=np.zeros(len(learners), bool))
        return replace(self.dataset, activity=activity, histories=histories)


def with_clicks_only(dataset: Dataset, pairs: Pairs) -> Dataset:
    """The data set with only the steps that are clicks among these pairs."""
    histories = dataset.histories
    row, step = histories.positions
    kept = (pairs.history * histories.resource_count + pairs.resource)[pairs.clicked]
    steps = row * histories.resource_count + histories.steps.resource[step]
    return dataset.with_histories(only_steps(histories, np.isin(steps, kept)))


def _taken(pairs: Pairs, rows: Ints) -> Pairs:
    return Pairs(pairs.history[rows], pairs.resource[rows], pairs.clicked[rows])


def _with_zeros_dismissed(events: pl.DataFrame) -> pl.DataFrame:
    """Views and clicks that are only ever scored 0 or 1 are labelled by that score."""
    shown = pl.col("action").is_in(["view", "click"])
    is_label = pl.col("score").filter(shown).is_in([0.0, 1.0]).all()
    against = shown & is_label & (pl.col("score") == 0)
    return events.with_columns(action=pl.when(against).then(pl.lit("dismiss")).otherwise("action"))


def _catalogue_tables(tables: Tables, named: pl.Series) -> Tables:
    """Unlisted resources are numbered at random: the order in which a file first names them tells who clicked them."""
    bare = pl.DataFrame({"id": named.unique()}).join(tables.resources, "id", "anti")
    resources = pl.concat([tables.resources, bare.with_columns(kind=pl.lit(UNLISTED_KIND))], how="diagonal")
    is_unlisted = pl.col("kind") == UNLISTED_KIND
    unlisted = resources.filter(is_unlisted).sort("id")
    resources = pl.concat(
        [resources.filter(~is_unlisted), unlisted[np.random.default_rng(0).permutation(len(unlisted))]]
    )
    return Tables(resources=resources, concepts=tables.concepts, links=tables.links)


def _dealt(count: int, shares: dict[int, float], rng: np.random.Generator) -> Ints:
    ends = np.round(np.cumsum(list(shares.values())) * count)
    return np.array(list(shares))[ends.searchsorted(rng.permutation(count), "right")]


def _with_sampled(pairs: Pairs, rng: np.random.Generator) -> tuple[Pairs, Ints]:
    """Beside each click, a used resource that the learner never touched. Also gives the pair that each row stems from.

    A learner who has touched nearly everything gets fewer.
    """
    used, width = np.unique(pairs.resource), pairs.resource.max() + 1
    keys, origin = pairs.history * width + pairs.resource, np.arange(len(pairs.clicked))
    waiting = np.flatnonzero(pairs.clicked)
    for _ in range(_DRAWS):
        drawn, first = np.unique(pairs.history[waiting] * width + rng.choice(used, len(waiting)), return_index=True)
        new = ~np.isin(drawn, keys)
        keys, origin = np.append(keys, drawn[new]), np.append(origin, waiting[first[new]])
        if not len(waiting := np.delete(waiting, first[new])):
            break
    return Pairs(keys // width, keys % width, np.pad(pairs.clicked, (0, len(keys) - len(pairs.clicked)))), origin
