"""What is read around a node, and a curriculum that follows changes, against the whole graph."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import product
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath import StudypathError
from studypath.data.catalogue import Catalogue
from studypath.data.records import Edit, Resource
from studypath.graph import editor, following, stored
from studypath.graph.curriculum import curriculum_of
from studypath.graph.editor import Cycle, Editor
from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from studypath.graph.reader import EITHER, SOURCE, TARGET, GraphReader
from studypath.store import Store, graph_builds
from studypath.store.graph_builds import Findings
from tests.store.frames import add

LESSONS, IDS = ("l1", "l2"), "abcde"
IDEAS, NAMES = st.sampled_from(IDS), st.sampled_from(["Straße", "STRASSE", "Эхо", "x", "y"])
BETWEEN = st.sampled_from(["prerequisite_of"] * 4 + ["broader_than", "related_to", "same_as"])
TRIPLES = st.tuples(IDEAS, BETWEEN, IDEAS) | st.tuples(
    st.sampled_from(LESSONS), st.sampled_from(["teaches", "teaches", "mentions", "prerequisite_of"]), IDEAS
)
CHANCES, ACTIONS = st.sampled_from([0.4, 0.7, 0.9]), st.sampled_from(["confirm", "reject"])
LINKS = st.lists(st.tuples(TRIPLES, st.sampled_from([None, None, "g", "h"])), max_size=7, unique_by=lambda one: one[0])
FOUND = st.tuples(
    st.dictionaries(IDEAS, st.tuples(NAMES, CHANCES)), st.dictionaries(TRIPLES, CHANCES, min_size=4, max_size=12)
)
EDITS = st.lists(
    st.builds(lambda action, triple: Edit(action, *triple), ACTIONS, TRIPLES)
    | st.builds(lambda action, id, name: Edit(action, id, name=name), ACTIONS | st.just("rename"), IDEAS, NAMES)
    | st.builds(lambda ids: Edit("merge", ids[0], target=ids[1]), st.permutations(IDS)),
    max_size=4,
)


def link(store, links):
    if links:
        source, relation, target = map(list, zip(*(triple for triple, _ in links), strict=True))
        add(store, "links", source=source, relation=relation, target=target, group=[group for _, group in links])


def edit(store, edits):
    """The editor names no concept that has been merged, and merges no rejected one."""
    for one in edits:
        verdicts = GraphReader(store).verdicts
        merging = one.action == "merge" and False in map(verdicts.concepts.get, (one.source, one.target))
        if not merging and verdicts.merged.keys().isdisjoint((one.source, one.target)):
            store.add_edit(one)


def findings(concepts, facts):
    return Findings.of(
        [Concept(id, name, confidence=chance, origin=INFERRED) for id, (name, chance) in concepts.items()],
        [
            Fact(*triple, chance, INFERRED, (Evidence(triple[0], "title", "Said.", float(IDS.index(triple[2]))),))
            for triple, chance in facts.items()
        ],
    )


@contextmanager
def built(links, found, edits):
    with TemporaryDirectory() as folder:
        store = Store(folder)
        add(store, "resources", id=list(LESSONS), kind=["video"] * 2, title=["X", None], duration=[9.0] * 2)
        add(store, "concepts", id=["a"], name=["эхо"], aliases=[["Y"]])
        link(store, links)
        edit(store, edits)
        stored.save(store, findings(*found))
        yield store
        store.close()


def answer(find, *arguments):
    try:
        return find(*arguments)
    except StudypathError as error:
        return sorted(str(error).replace(",", " ").replace(".", " ").split())


@settings(max_examples=40, deadline=None)
@given(LINKS, FOUND, EDITS, LINKS, st.permutations([*IDS, *LESSONS]))
def test_a_part_of_the_graph_is_as_in_the_whole(links, found, edits, later, nodes):
    with built(links, found, edits) as store:
        link(store, later[:2])
        whole, reader = stored.current(store), GraphReader(store)
        for node in nodes:
            assert (reader.concept(node), reader.name(node)) == (whole.concept(node), whole.name(node))
            for relations, ends in product(
                [["prerequisite_of"], ["mentions", "related_to"], []], [SOURCE, TARGET, EITHER]
            ):
                part = reader.around([node], relations, ends)
                for ours, all_of_them in (part.facts, whole.facts), (part.review, whole.review):
                    wanted = [fact for fact in all_of_them if fact.relation in relations or not relations]
                    assert ours == [fact for fact in wanted if node in (getattr(fact, end) for end in ends)]
        for name, resource in product(["strasse", "ЭХО", "x", "Y", "B", "c", "strase"], [False, True]):
            assert answer(reader.find, name, resource) == answer(whole.find, name, resource)


def described(curriculum):
    ids = [*curriculum.concepts, *LESSONS]

    def rows(ties, *more):
        alike = (
            (ties.target == target) & (ties.group == group) & (group >= 0)
            for target, group in zip(ties.target, ties.group, strict=True)
        )
        named = [sorted(ids[node] for node in ties.source[alternatives]) for alternatives in alike]
        ends = [ids[node] for node in ties.source], [ids[node] for node in ties.target]
        return sorted(map(repr, zip(*ends, named, ties.confidence, ties.inferred, ties.start, *more, strict=True)))

    assert dict(curriculum.index) == {id: place for place, id in enumerate(curriculum.concepts)}
    return (
        sorted(zip(curriculum.concepts, curriculum.names, curriculum.aliases, strict=True)),
        rows(curriculum.teaches, curriculum.clips.tolist()),
        rows(curriculum.prerequisites),
        rows(curriculum.broader),
        sorted(ids[node] for node in curriculum.sequenced),
    )


@settings(max_examples=60, deadline=None)
@given(LINKS, FOUND, EDITS, LINKS, EDITS)
def test_a_curriculum_that_follows_changes_is_the_one_that_the_whole_graph_gives(links, found, edits, more, later):
    catalogue = Catalogue().updated([Resource(id) for id in LESSONS])
    with built(links, found, edits) as store, pytest.MonkeyPatch.context() as patch:
        old, marks = curriculum_of(stored.current(store), catalogue), (store.head().revision, len(store.edits()))
        link(store, more[:2])
        edit(store, later)
        expected = curriculum_of(stored.current(store), catalogue)
        patch.delattr(stored, "current")
        assert described(following.curriculum_now(store, catalogue, old, *marks)) == described(expected)


def test_a_curriculum_of_an_earlier_build_never_gains_a_cycle():
    concepts, catalogue = {id: (id, 0.9) for id in "bc"}, Catalogue()
    with built([], (concepts, {("b", "prerequisite_of", "c"): 0.9}), []) as store:
        old, revision = curriculum_of(stored.current(store), catalogue), store.head().revision
        stored.save(store, findings(concepts, {}))
        Editor(store).add("c", "prerequisite_of", "b")
        now = following.curriculum_now(store, catalogue, old, revision, 0)
        assert np.array(now.concepts)[now.prerequisites.source].tolist() == ["c"]


def test_an_editor_with_an_old_view_cannot_close_a_cycle(store):
    link(store, [(("a", "prerequisite_of", "b"), None), (("c", "related_to", "a"), None)])
    late = Editor(store, GraphReader(store))
    Editor(store).add("b", "prerequisite_of", "c")
    with pytest.raises(Cycle):
        late.add("c", "prerequisite_of", "a")
    with pytest.raises(Cycle):
        late.merge("c", "a")
    assert len(store.edits()) == 1


def test_findings_show_only_once_all_are_written(store, monkeypatch):
    def counts():
        with store.database.connection() as connection:
            return [connection.value(f"SELECT count(*) FROM {table}") for table in ("inferred_facts", "graph_names")]

    def of(name):
        return findings({id: (name + id, 0.9) for id in IDS}, {("a", "related_to", id): 0.9 for id in "bcd"})

    monkeypatch.setattr(graph_builds, "ROWS_AT_ONCE", 2)
    stored.save(store, of("old"))
    before = stored.current(store)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(graph_builds.time, "sleep", lambda _: counts()[0] < 5 or 1 / 0)
        stored.save(store, of("lost"))
    assert (stored.current(store), GraphReader(store).about("OLDA"), counts()) == (before, before.facts, [5, 5])
    stored.save(store, of("new"))
    assert (GraphReader(store).find("Newb"), counts()) == ("b", [3, 5])


def test_editors_in_two_stores_cannot_each_add_half_of_a_cycle(store, monkeypatch):
    """As in two servers. The first to reach the check waits there, so that the other would overtake it if it could."""
    link(store, [(("a", "related_to", "b"), None)])
    check, both = editor._refuse_cycles, threading.Barrier(2)

    def lingering(*arguments):
        check(*arguments)
        with suppress(threading.BrokenBarrierError):
            both.wait(0.5)

    monkeypatch.setattr(editor, "_refuse_cycles", lingering)
    with closing(Store(store.folder, store.url)) as other, ThreadPoolExecutor() as pool:
        here, there = (Editor(one, GraphReader(one)) for one in (store, other))
        tries = pool.submit(here.add, "a", "prerequisite_of", "b"), pool.submit(there.add, "b", "prerequisite_of", "a")
        assert {type(one.exception()) for one in tries} == {type(None), Cycle}
    assert len(store.edits()) == 1


@pytest.mark.parametrize(("concept", "into"), ["ba", "ca", "ac"])
def test_an_editor_with_an_old_view_cannot_use_a_concept_that_was_merged_meanwhile(store, concept, into):
    link(store, [(("a", "related_to", "b"), None), (("c", "related_to", "b"), None)])
    late = Editor(store, GraphReader(store))
    Editor(store).merge("a", "b")
    with pytest.raises(StudypathError, match="'a' has just been merged"):
        late.merge(concept, into)
    assert sorted(stored.current(store).concepts) == ["b", "c"]


@pytest.mark.parametrize("now", [{}, {("l2", "teaches", "b"): 0.9}])
def test_a_curriculum_of_an_earlier_build_never_frees_a_concept_from_its_hidden_lessons(now):
    catalogue = Catalogue().updated([Resource(id) for id in LESSONS])
    with built([], ({"b": ("b", 0.9)}, {("l1", "teaches", "b"): 0.9}), []) as store:
        old, revision = curriculum_of(stored.current(store), catalogue), store.head().revision
        stored.save(store, findings({"b": ("b", 0.9)} if now else {}, now))
        Editor(store).add("l1", "teaches", "a")
        followed = following.curriculum_now(store, catalogue, old, revision, 0)
        assert not followed.known_from(np.zeros(2, bool)).any()
