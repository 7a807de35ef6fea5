"""A build's curriculum, brought up to date by reading only what has changed since."""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from studypath.data.arrays import Flags, Ints
from studypath.data.catalogue import Catalogue
from studypath.data.collector import collector_paused
from studypath.data.curriculum import Curriculum, Ties
from studypath.data.sparse import Sparse
from studypath.data.stored_lists import extended
from studypath.graph import stored
from studypath.graph.curriculum import Numbering, Tied, curriculum_of, tied
from studypath.graph.edits import REJECT, Triple
from studypath.graph.facts import BROADER_THAN, PREREQUISITE_OF, TEACHES, Concept
from studypath.graph.knowledge import ORDERING
from studypath.graph.reader import SOURCE, TARGET, GraphReader
from studypath.store import Store
from studypath.store import graph as rows

MOST_CHANGES = 50_000
"""From this many on, the whole graph is read."""


class _Changes(NamedTuple):
    nodes: set[str]
    """Those that may have come, gone or been renamed."""
    relinked: set[str]
    """Those that may have any new fact."""
    triples: list[Triple]


@collector_paused()
def curriculum_now(
    store: Store, catalogue: Catalogue, built: Curriculum | None, revision: int, edits: int
) -> Curriculum:
    """`built` was made at that revision of the store, after that many edits. It decides the order of nodes and ties."""
    reader = GraphReader(store)
    with store.database.connection() as connection:
        concepts, links = rows.changes(connection, revision, MOST_CHANGES)
    if built and len(concepts) + len(links) + len(catalogue) - built.resource_count < MOST_CHANGES:
        added = [catalogue.ids[number] for number in range(built.resource_count, len(catalogue))]
        now = _followed(built, reader, catalogue, _changes(reader, edits, concepts, links, added))
        # A model that was put back into use is older than the stored facts, and the two may disagree.
        if _is_acyclic(now):
            return now
    return curriculum_of(stored.current(store), catalogue)


def _changes(reader: GraphReader, edits: int, concepts: list[str], links: list[Triple], added: list[str]) -> _Changes:
    later, merged = reader.edits[edits:], reader.verdicts.merged
    triples = [*links, *((one.source, one.relation, one.target) for one in later if one.relation and one.target)]
    nodes = {*concepts, *added, *(end for triple in triples for end in triple[::2]), *(one.source for one in later)}
    # A rejection also takes out the discovered concepts of the same names, and undoing it brings them back.
    rejected = (edit.source for edit in reader.edits if edit.action == REJECT and not edit.relation)
    nodes.update(reader.namesakes(nodes.intersection(rejected)))
    survivors = {merged[node] for node in nodes if node in merged}
    return _Changes(nodes | survivors, survivors.union(added), [reader.verdicts.spelt(*one) for one in triples])


def _followed(built: Curriculum, reader: GraphReader, catalogue: Catalogue, changes: _Changes) -> Curriculum:
    things = reader.load(changes.nodes)
    present = [things.concepts[id] for id in sorted(changes.nodes) if id in things.concepts]
    gone = {id for id in changes.nodes if id not in things.concepts and id in built.index}
    kept = np.ones(len(built.concepts), bool)
    kept[[built.index[id] for id in gone]] = False
    now = _with_concepts(built, kept, present)
    numbering = Numbering(now.index, catalogue.index)
    renumbered = np.append(np.where(kept, kept.cumsum() - 1, -1), len(now.concepts) + np.arange(built.resource_count))

    stale = _stale(
        reader, changes.triples, changes.relinked.union(one.id for one in present if one.id not in built.index), gone
    )
    # A lost concept's headings no longer bound the other clips of a recording.
    losers = built.teaches.source[~kept[built.teaches.target]] - len(built.concepts)
    stale[TEACHES].update(catalogue.ids[resource] for resource in losers.tolist())
    parts = [reader.around(ids, [one], SOURCE if one == TEACHES else TARGET) for one, ids in stale.items()]
    groups = {triple: group for part in parts for triple, group in part.groups.items()}
    new = tied(replace(things, facts=[fact for part in parts for fact in part.facts], groups=groups), numbering)

    def standing(ties: Ties, relation: str) -> tuple[Ties, Flags]:
        ties = replace(ties, source=renumbered[ties.source], target=renumbered[ties.target])
        ends = numbering.nodes(list(stale[relation]), relation != TEACHES, relation != BROADER_THAN)
        fresh = ~np.isin(ties.source if relation == TEACHES else ties.target, ends)
        return ties, fresh & (ties.source >= 0) & (ties.target >= 0)

    (teaches, taught), (before, needed) = (
        standing(built.teaches, TEACHES),
        standing(built.prerequisites, PREREQUISITE_OF),
    )
    # Anyone may be told of a concept that nothing teaches. After a rollback or the removal of a link, the store may
    # lack such a concept, or know other lessons for it.
    dropped = teaches.target[~taught & (teaches.target >= 0)]
    untaught = dropped[~np.isin(dropped, np.append(teaches.target[taught], new.teaches.target))]
    if unread := {now.concepts[one] for one in untaught.tolist()} - changes.relinked:
        more = changes._replace(nodes=changes.nodes | unread, relinked=changes.relinked | unread)
        return _followed(built, reader, catalogue, more)
    sequenced = renumbered[[] if built.sequenced is None else built.sequenced]
    doubted = np.setdiff1d(
        np.intersect1d(sequenced, [before.source[~needed], before.target[~needed]]), [-1, *new.sequenced]
    )
    ids = [now.concepts[one] if one < len(now.concepts) else catalogue.ids[one - len(now.concepts)] for one in doubted]
    still = tied(reader.around(ids, [PREREQUISITE_OF]), numbering).sequenced
    result = replace(
        now,
        resource_count=len(catalogue),
        teaches=_joined(teaches, taught, new.teaches),
        prerequisites=_joined(before, needed, new.prerequisites),
        broader=_joined(*standing(built.broader, BROADER_THAN), new.broader),
        clips=None if built.clips is None else np.vstack([built.clips[taught], new.clips]),
        sequenced=np.union1d(np.setdiff1d(sequenced, [-1, *doubted]), np.append(new.sequenced, still)).astype(np.int32),
        bars=_bars(built, taught, new),
    )
    vars(result)["index"] = now.index
    return result


def _stale(reader: GraphReader, triples: list[Triple], relinked: set[str], gone: set[str]) -> dict[str, set[str]]:
    """The resources whose `teaches` facts must all be read again, and for the other relations the targets."""
    stale = {TEACHES: relinked.union(source for source, relation, _ in triples if relation == TEACHES)}
    stale[TEACHES].update(fact.source for fact in reader.around(relinked, [TEACHES], TARGET).facts)
    for relation in ORDERING:
        sources, targets = (relinked.union(gone, (one[end] for one in triples if one[1] == relation)) for end in (0, 2))
        # A fact that closes or opens a cycle may take another out of the graph, or let it in.
        stale[relation] = targets | reader.tangle(relation, sources, targets)
        stale[relation].update(fact.target for fact in reader.around(relinked, [relation], SOURCE).facts)
    return stale


def _with_concepts(built: Curriculum, kept: Flags, present: list[Concept]) -> Curriculum:
    """Only the concepts are right: those that are kept, and then the new ones among `present`."""
    now = built
    if not kept.all():
        flags, lists = kept.tolist(), (built.concepts, built.names, built.aliases)
        ids, names, aliases = (list[Any](compress(values, flags)) for values in lists)
        now = replace(built, concepts=ids, names=names, aliases=aliases, skills=built.skills[kept])
    index, numbers = extended(now.index, [one.id for one in present])
    new, places = [one.id for one in present if one.id not in now.index], numbers.tolist()

    def listed(old: Sequence[Any], values: list[Any]) -> Any:
        if not new and values == [old[place] for place in places]:
            return old
        column = [*old, *new]
        for place, value in zip(places, values, strict=True):
            column[place] = value
        return column

    skills = np.append(now.skills, np.zeros(len(new), bool))
    skills[places] = [one.kind == "skill" for one in present]
    now = replace(
        now,
        concepts=listed(now.concepts, [one.id for one in present]),
        names=listed(now.names, [one.name for one in present]),
        aliases=listed(now.aliases, [list(one.aliases) for one in present]),
        skills=skills,
    )
    vars(now)["index"] = index
    return now


def _joined(old: Ties, kept: Flags, new: Ties) -> Ties:
    new = replace(new, group=np.where(new.group < 0, -1, new.group + old.group.max(initial=-1) + 1))
    columns = ((getattr(old, field.name), getattr(new, field.name)) for field in fields(Ties))
    return Ties(*(np.concatenate([before[kept], after], dtype=after.dtype) for before, after in columns))


def _bars(built: Curriculum, kept: Flags, new: Tied) -> Ints | None:
    if built.bars is None and new.bars is None:
        return None
    before, after = (np.zeros(len(one.teaches), np.int32) if one.bars is None else one.bars for one in (built, new))
    return np.append(before[kept], after)


def _is_acyclic(curriculum: Curriculum) -> bool:
    from scipy.sparse.csgraph import connected_components

    ties, size = curriculum.prerequisites, curriculum.size
    links = Sparse.from_entries(ties.source, ties.target, 1, (size, size)).scipy()
    return not len(ties) or bool(connected_components(links, connection="strong", return_labels=False) == size)
