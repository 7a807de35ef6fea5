"""Ways to divide a platform's tables into what a model may learn from and what it must predict."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from studypath.data.catalogue import Catalogue
from studypath.data.feedback import interpret, top_rating
from studypath.data.records import LEARNER_ROLE, UNLISTED_KIND, Link, Resource
from studypath.data.tables import Tables
from studypath.errors import StudypathError

PAIR = ["learner", "resource"]

TRAINING, VALIDATION, TEST = range(3)
PART_NAMES = ("train", "valid", "test")
"""Data that comes already split keeps each event's part at the start of its id, as in `test.inter:...`."""


@dataclass(frozen=True)
class Split:
    name: str
    training: Tables
    held_out: pl.DataFrame
    """Distinct pairs of learner and resource. `reason` is "staff" or "disliked" for one that is no answer."""
    cut: float | None = None
    """The first moment of the test period, where all learners share one."""


def given_part() -> pl.Expr:
    """Each event's part, or null for an event that came without one."""
    name = pl.col("id").str.extract(r"^(\w+)\.inter:")
    return name.replace_strict(PART_NAMES, range(len(PART_NAMES)), default=None, return_dtype=pl.Int64)


def can_split_by_time(tables: Tables) -> bool:
    times = _learners_times(tables)
    return 2 * times.null_count() <= len(times) and times.drop_nulls().n_unique() > 1


def by_time(tables: Tables, test_share: float = 0.2, among: Collection[str] | None = None) -> Split:
    """The latest share of events is held out, with every event that ties with its first.

    Whatever has no time may stem from the test period. Such events are used on neither side, and a membership is
    kept only if the learner was active in that course before the cut. With `among`, see `leave_last_out`.
    """
    if not 0 < test_share < 1:
        raise StudypathError(f"The test share must be above 0 and below 1, not {test_share!r}.")
    times = np.sort(_learners_times(tables).drop_nulls().to_numpy())
    if not len(times) or times[0] == times[-1]:
        raise StudypathError("A time split needs events at two or more different times. Use the split 'last' instead.")
    place = min(len(times) - round(test_share * len(times)), len(times) - 1)
    cut = float(times[max(place, times.searchsorted(times[0], "right"))])

    wholes = _wholes(tables)
    before, after = tables.events.filter(pl.col("time") < cut), tables.events.filter(pl.col("time") >= cut)
    members = tables.members.with_row_index("row")
    unproven = members.filter(~_is_staff(tables)).join(_touches(before, wholes), PAIR, "anti")
    held_out = _touches(after, wholes).filter(_counts_as_answer(among))
    training = _training(tables, before, members.join(unproven, "row", "anti").sort("row").drop("row"))
    training = replace(training, statements=tables.statements.filter(pl.col("time") < cut))
    return Split("time", training, with_reasons(held_out, tables, after), cut)


def leave_last_out(tables: Tables, among: Collection[str] | None = None) -> Split:
    """Each learner's last new resource is held out, with all their later events.

    With `among`, only those resources are answers, and using a part of one counts as using it. A learner with no
    such event gives their last membership instead.
    """
    events, touches = _first_touches(tables)
    last = touches.filter(_counts_as_answer(among), ~_is_staff(tables))
    last = last.filter(pl.col("order") == pl.col("order").max().over("learner"))
    joined = tables.members.filter(pl.col("role") == LEARNER_ROLE).with_columns(direct=True)
    joined = joined.filter(_counts_as_answer(among)).join(last, "learner", "anti", maintain_order="left")
    joined = joined.join(touches, PAIR, "anti", maintain_order="left").unique("learner", keep="last")
    held_out = pl.concat([last.select(PAIR), joined.select(PAIR)])
    training, removed = _without(tables, held_out, events, touches)
    return Split("last", training, with_reasons(held_out, tables, removed))


def given(tables: Tables, test: pl.DataFrame) -> Split:
    """`test` names the answers. One that the tables hold too is removed from them, with the learner's later events."""
    if missing := [name for name in PAIR if name not in test.columns]:
        raise StudypathError(f"The test table has no {missing[0]} column.")
    held_out = test.select(pl.col(PAIR).cast(pl.String)).drop_nulls()
    training, _ = _without(tables, held_out, *_first_touches(tables))
    return Split("given", training, with_reasons(held_out, tables, tables.events.clear()))


def as_it_came(tables: Tables) -> Split | None:
    """The test part of data that came already split is held out, and the other parts are learned from."""
    is_test = (given_part() == TEST).fill_null(False)
    if (test := tables.events.filter(is_test)).is_empty():
        return None
    held_out = test.select(PAIR).drop_nulls()
    members = tables.members.join(held_out, PAIR, "anti", maintain_order="left")
    training = _training(tables, tables.events.filter(~is_test), members)
    return Split("given", training, with_reasons(held_out, tables, test))


def _is_staff(tables: Tables) -> pl.Expr:
    return pl.col("learner").is_in(tables.staff().implode())


def _counts_as_answer(among: Collection[str] | None) -> pl.Expr:
    return pl.col("direct") if among is None else pl.col("resource").is_in(list(among))


def _learners_times(tables: Tables) -> pl.Series:
    return tables.events.filter(~_is_staff(tables), pl.col("resource").is_not_null())["time"]


def _wholes(tables: Tables) -> pl.DataFrame:
    """Each `resource` beside every `whole` that holds it, at any depth."""
    links = tables.links.filter(relation="part_of")
    ends = pl.concat([links["source"], links["target"]]).unique(maintain_order=True)
    listed = pl.concat([tables.resources["id"], tables.members["resource"], tables.events["resource"]]).unique()
    ids = ends.filter(ends.is_in(listed.implode()))
    wholes = Catalogue().updated([Resource(name) for name in ids], [Link(*row) for row in links.iter_rows()]).wholes
    return pl.DataFrame({"resource": ids.gather(wholes.rows), "whole": ids.gather(wholes.columns)})


def _touches(events: pl.DataFrame, wholes: pl.DataFrame) -> pl.DataFrame:
    """The events on resources, which are `direct`, and each of them again for every whole above its resource."""
    direct = events.drop_nulls("resource").with_columns(direct=True)
    indirect = direct.join(wholes, "resource").with_columns(resource="whole", direct=False).drop("whole")
    return pl.concat([direct, indirect])


def _first_touches(tables: Tables) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The events with their `order` in the learner's history, and each learner's first touch of each resource."""
    moment = pl.col("time").forward_fill().over("learner").fill_null(-np.inf)
    events = tables.events.with_columns(order=moment.rank("ordinal"))
    touches = _touches(events.select(*PAIR, "order"), _wholes(tables))
    return events, touches.sort("order").unique(PAIR, keep="first")


def _without(
    tables: Tables, held_out: pl.DataFrame, events: pl.DataFrame, touches: pl.DataFrame
) -> tuple[Tables, pl.DataFrame]:
    """The tables with each history ended before its first held-out resource, and the events that this removes."""
    ends = touches.join(held_out, PAIR, "semi").group_by("learner").agg(end=pl.col("order").min())
    is_late = (pl.col("order") >= pl.col("end")).fill_null(False)
    events = events.join(ends, "learner", "left", maintain_order="left")
    removed = events.filter(is_late)
    # A membership counts as an enrolment, so it would give away a held-out course and keep it out of the list.
    late_starts = touches.join(ends, "learner").filter(is_late).join(removed, PAIR, "semi")
    members = tables.members.join(pl.concat([held_out, late_starts.select(PAIR)]), PAIR, "anti", maintain_order="left")
    return _training(tables, events.filter(~is_late).drop("order", "end"), members), removed


def _training(tables: Tables, events: pl.DataFrame, members: pl.DataFrame) -> Tables:
    """The store lists every id that any event names. Such bare rows go, and the training events name theirs again.

    What learners said of their goals and knowledge goes too, since it may stem from the test period.
    """
    is_bare = (
        (pl.col("kind") == UNLISTED_KIND)
        & pl.all_horizontal(pl.exclude("id", "kind", "visible", "tags").is_null())
        & pl.col("visible").fill_null(True)
        & (pl.col("tags").list.len().fill_null(0) == 0)
    )
    resources = tables.resources.filter(~is_bare.fill_null(False))
    return replace(tables, resources=resources, events=events, members=members, statements=tables.statements.clear())


def with_reasons(held_out: pl.DataFrame, tables: Tables, test_events: pl.DataFrame) -> pl.DataFrame:
    """The distinct pairs, sorted, each with the `reason` of a `Split`."""
    top = top_rating(tables.events.filter(action="rate")["score"].to_numpy())
    events = test_events.sort("time", maintain_order=True)
    actions = events["action"].unique().to_list()
    action = events["action"].cast(pl.Enum(actions)).to_physical().cast(pl.Int32).to_numpy()
    feedback = interpret(actions, action, events["progress"].to_numpy(), events["score"].to_numpy(), top)
    opinions = events.select(*PAIR, disliked=pl.Series(feedback.strength < 0)).filter(pl.Series(feedback.stated))
    reason = pl.when(_is_staff(tables)).then(pl.lit("staff")).when("disliked").then(pl.lit("disliked"))
    pairs = held_out.select(PAIR).unique().join(opinions.unique(PAIR, keep="last"), PAIR, "left")
    return pairs.select(*PAIR, reason=reason).sort(PAIR)
