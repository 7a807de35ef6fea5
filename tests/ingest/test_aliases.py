"""Aliases join ids whichever file comes first."""

from contextlib import closing
from itertools import permutations

import pytest

from studypath.data.records import Event, Statement
from studypath.ingest import ReadOptions, ingest
from studypath.store import Store

FILES = {
    "videos.csv": "id,kind,title\nv1,video,One\nv2,video,Two\n",
    "log.csv": "learner,resource,time\nann,yt-1,1600000000\nu7,v2,1600000100\nann,gone,1600000200\n",
    "other_ids.csv": "resource,alias\nv1,yt-1\n",
    "people.csv": "learner,alias\nu7,ann\n",
}


@pytest.fixture
def load(tmp_path):
    def run(store, *names, **texts):
        files = {name: FILES[name] for name in names} | {f"{name}.csv": text for name, text in texts.items()}
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return ingest(store, [tmp_path / name for name in files], ReadOptions())

    return run


def seen(store, learner):
    return [event.resource for event in store.activity(learner).events]


@pytest.mark.parametrize("order", list(permutations(FILES))[::3], ids=" ".join)
def test_the_order_of_ingests_is_no_matter(tmp_path, load, order):
    with closing(Store(tmp_path / "school")) as store:
        for name in order:
            load(store, name)
        assert seen(store, "ann") == seen(store, "u7") == ["v1", "v2", "gone"]
        assert sorted(store.snapshot().tables.resources["id"]) == ["gone", "v1", "v2"]
        again = load(store, *order)
    assert (again.accepted, again.duplicate) == (0, 7)
    assert (again.matching.events, again.matching.matched, again.matching.unmatched) == (3, 2, {"gone": 1})


def test_joining_moves_all_that_is_stored_and_drops_what_both_had(store, load):
    load(
        store,
        log="learner,resource,time\nann,v1,1600000000\nu7,v1,1600000000\nann,old,1600000100\n",
        members="learner,resource,role\nann,v1,learner\nu7,v1,learner\n",
        links="source,relation,target\nold,prerequisite_of,v1\nv2,prerequisite_of,v1\nold,teaches,sets\n",
    )
    store.add_statements([Statement("ann", "knows", "sets", 1.0)])
    load(store, "videos.csv", "people.csv", ids="resource,alias\nv2,old\n")
    tables = store.snapshot().tables
    assert tables.events.select("learner", "resource").rows() == [("u7", "v1"), ("u7", "v2")]
    assert tables.members.rows() == [("u7", "v1", "learner")]
    assert tables.links.select("source", "target").rows() == [("v2", "v1"), ("v2", "sets")]
    assert [said.subject for said in store.statements("ann")] == ["sets"]


def test_recorded_events_use_aliases(store, load):
    load(store, "videos.csv", "other_ids.csv", "people.csv")
    store.record([Event("ann", "yt-1")])
    assert seen(store, "u7") == ["v1"]
    assert (store.own_id("learners", "ann"), store.own_id("resources", "yt-1")) == ("u7", "v1")


def test_an_alias_is_never_taken_from_another_learner(store, load):
    report = load(store, "log.csv", people="learner,alias\nu7,ann\nu8,ann\nann,anna\nann,u7\n")
    assert [(rejection.line, "another" in rejection.cause) for rejection in report.rejections] == [(3, True)]
    assert len(seen(store, "anna")) == 3
    assert seen(store, "u8") == []


def test_the_listed_id_stays_whichever_column_has_it(store, load):
    load(store, "videos.csv", "log.csv", ids="resource,alias\nyt-1,v1\n")
    assert seen(store, "ann") == ["v1", "gone"]
