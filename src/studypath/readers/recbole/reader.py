"""From a data set's atomic files to the plain tables."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from studypath.data.tables import empty
from studypath.errors import StudypathError
from studypath.measure.splits import PAIR, PART_NAMES, TRAINING, given_part
from studypath.readers.base import LINE, PROBLEM, Batch, Reading, Remarks, Skipped
from studypath.readers.recbole.files import TABLES, AtomicFile, seconds
from studypath.readers.recbole.tokens import unescaped

_SHARED_ENTITY = "same_as"


def read_atomic(atomic: AtomicFile, with_histories: bool) -> Iterator[Reading | Skipped]:
    if atomic.suffix == "user":
        yield Skipped(atomic.file.name, "a table of users' attributes, and a learner is known by their history alone")
        return
    if atomic.suffix == "link":
        yield _entity_links(atomic)
        return
    sheet = atomic.sheet()
    batches = atomic.batches(sheet)
    if atomic.suffix == "kg":
        batches = _between_items(atomic, batches, sheet.remarks)
    if with_histories and "history" in sheet.layout.positions:
        note = "These are the items that only the lists of earlier items name."
        yield Reading(f"{sheet.name} [item_id_list]", "events", _histories(atomic), Remarks(notes=[note]))
    if atomic.part:
        batches = (replace(batch, rows=_in_part(batch.rows, atomic.part)) for batch in batches)
    if atomic.part == PART_NAMES[-1]:
        sheet.remarks.note("`studypath evaluate` will test on these rows, and split nothing itself.")
    yield Reading(sheet.name, TABLES[atomic.suffix], batches, sheet.remarks)


def _in_part(events: pl.DataFrame, part: str) -> pl.DataFrame:
    own = pl.coalesce("id", pl.concat_str(LINE, *PAIR, separator=":", ignore_nulls=True))
    return events.with_columns(
        id=pl.when(given_part() == PART_NAMES.index(part)).then("id").otherwise(f"{part}.inter:" + own)
    )


def _histories(atomic: AtomicFile) -> Iterator[Batch]:
    """Each row of a sequential data set repeats all that came before it, but a first item has no row of its own."""
    rows = (cells for one in atomic.siblings("inter") for cells in one.cells(*PAIR))
    seen = pl.concat([empty("events").select(PAIR), *rows], how="diagonal").unique()
    for cells in atomic.cells("learner", "history", "history_times"):
        items = pl.col("history").str.extract_all(r"\S+")
        times = pl.col("history_times") if "history_times" in cells else pl.lit(None, pl.String)
        listed = cells.select("learner", resource=items, times=times.str.extract_all(r"\S+"))
        listed = listed.with_columns(place=pl.int_ranges(pl.col("resource").list.len()), row=pl.row_index())
        steps = listed.drop("times").explode("resource", "place").drop_nulls(PAIR)
        steps = steps.with_columns(unescaped(steps["resource"])).unique(PAIR, keep="first", maintain_order=True)
        steps = steps.join(seen, PAIR, "anti", maintain_order="left")
        seen = pl.concat([seen, steps.select(PAIR)])
        time = seconds(listed["times"].gather(steps["row"]).list.get(steps["place"], null_on_oob=True))
        id = pl.concat_str(pl.lit(f"{PART_NAMES[TRAINING]}.inter"), *PAIR, separator=":") if atomic.part else None
        yield _batch("events", steps.select(*PAIR, time=time, action=pl.lit("view"), id=id))


def _links_of(link: AtomicFile) -> pl.DataFrame:
    """Each `resource` beside its `entity`, and whether several share that."""
    if "entity" not in link.sheet().layout.positions:
        raise StudypathError(f"{link.file.name} has no entity_id column.")
    none = pl.DataFrame(schema={"resource": pl.String, "entity": pl.String})
    pairs = pl.concat([none, *link.cells("resource", "entity")])
    return pairs.with_columns(shared=pl.col("resource").drop_nulls().n_unique().over("entity") > 1)


def _item_ids(atomic: AtomicFile) -> set[str]:
    columns = {"item": "id", "inter": "resource", "link": "resource"}
    found = (cells for one in atomic.siblings(*columns) for cells in one.cells(columns[one.suffix]) if cells.width)
    return {item for cells in found for item in cells.to_series().drop_nulls().unique()}


def _node_names(atomic: AtomicFile, links: pl.DataFrame) -> dict[str, str]:
    """An entity becomes its item. One that merely has an item's id is renamed, since the two are numbered apart."""
    own = dict(links.filter(~pl.col("shared")).drop_nulls().select("entity", "resource").iter_rows())
    return {item: f"entity:{item}" for item in _item_ids(atomic)} | own


def _between_items(graph: AtomicFile, batches: Iterator[Batch], remarks: Remarks) -> Iterator[Batch]:
    if not (links := graph.siblings("link")):
        remarks.note(f"There is no {graph.stem}.link, so an entity was taken for the item with the same id.")
    names = _node_names(graph, _links_of(links[0])) if links else {}
    for batch in batches:
        yield replace(batch, rows=batch.rows.with_columns(pl.col("source", "target").replace(names)))


def _entity_links(link: AtomicFile) -> Reading:
    """These rows do their work while the graph is read. Only items that share an entity need a link of their own."""
    rows = _links_of(link)
    links = rows.drop_nulls()
    shared = links.filter("shared")
    target = pl.col("entity").replace(_node_names(link, links))
    stored = shared.select(source="resource", relation=pl.lit(_SHARED_ENTITY), target=target)
    graphs = (cells for graph in link.siblings("kg") for cells in graph.cells("source", "target"))
    entities = {entity for cells in graphs for column in cells for entity in column.unique()}
    remarks = Remarks(link.sheet().layout.columns)
    remarks.note(f"Items that were given their entities' places in the graph: {links['resource'].n_unique():,}.")
    for words, ids in {
        "Items with no entity, which can be recommended all the same": _item_ids(link) - set(links["resource"]),
        f"Entities that {link.stem}.kg does not have": set(links["entity"]) - entities,
    }.items():
        if ids:
            remarks.note(f"{words}: {len(ids):,}, such as {min(ids)}.")
    batch = replace(_batch("links", stored), ignored=len(rows) - len(stored))
    return Reading(link.file.name, "links", iter([batch]), remarks)


def _batch(table: str, rows: pl.DataFrame) -> Batch:
    whole = pl.concat([empty(table), rows], how="diagonal_relaxed")
    return Batch(table, whole.with_columns(pl.lit(None, pl.Int64).alias(LINE), pl.lit(None, pl.String).alias(PROBLEM)))
