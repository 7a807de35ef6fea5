"""Changes reach every reader with no rebuild, and a failed build reaches none."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from studypath import StudypathError, Workspace
from studypath.data.records import Link, Resource
from studypath.serving import live, publishing
from tests.schools import ids, taking, videos, write_tables

KILLED_WHILE_SAVING = """
import os, signal, sys
from studypath import Workspace
os.rename = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
Workspace(sys.argv[1]).build("popularity")
"""


def test_a_resource_that_arrives_after_the_build_is_recommended_and_can_be_a_history(school, tmp_path):
    new = Resource("chess6", "video", "Chess endgames", position=6, tags=("chess",))
    school.ingest(write_tables(tmp_path / "more", resources=[new], links=[Link("chess6", "part_of", "chess")]))
    assert "chess6" in ids(school.recommend(history=[f"chess{number}" for number in range(1, 6)]))
    assert "chess6" in ids(school.similar("chess1"))
    assert school.recommend(history="chess6")[0].resource.startswith("chess")


def test_edited_tags_and_titles_change_what_is_similar(school_of):
    school = school_of(resources=videos(9))
    for resource in ("v0", "v7"):
        school.edit(resource, tags=["TCP/IP"])
    assert ids(school.similar("v0", 1)) == ids(school.recommend(history="v0", tag="tcp/ip")) == ["v7"]
    school.edit("v7", tags=[])
    for resource in ("v0", "v5"):
        school.edit(resource, title="Routing tables")
    assert ids(school.similar("v0", 1)) == ["v5"]
    assert school.recommend(history="v0", tag="tcp/ip") == []


def test_listing_resources_that_only_events_had_named_keeps_them_in_the_lists(school_of, tmp_path):
    school = school_of(events=taking("v0", "v1", "v2"))
    school.ingest(write_tables(tmp_path / "more", resources=videos(3)))
    assert ids(school.recommend(history="v0")) == ["v1", "v2"]


def test_edits_give_the_same_answer_whether_seen_one_by_one_or_all_at_once(school):
    for number, title in enumerate(["French chess", "Drawing on history", "Chess"], 1):
        school.edit(f"chess{number}", title=title, tags=title.split())
        school.record("ann", f"unlisted{number}")
        stepwise = school.recommend("ann", history="chess1")
    with Workspace(school.folder) as other:
        assert other.recommend("ann", history="chess1") == stepwise


def test_an_interrupted_build_leaves_the_previous_model(school):
    def interrupt(stage, done):
        if stage == "Saving the model":
            raise KeyboardInterrupt

    before = school.recommend("learner-1")
    with pytest.raises(KeyboardInterrupt):
        school.build("popularity", progress=interrupt)
    assert school.recommend("learner-1") == before


def test_a_killed_build_leaves_the_previous_model_and_does_not_block_the_next(school):
    before = school.recommend("learner-1")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, school.folder], timeout=300)
    assert killed.returncode == -signal.SIGKILL
    with Workspace(school.folder) as reopened:
        assert reopened.recommend("learner-1") == before
        reopened.build("popularity")
    assert school.recommend("learner-1") != before


def test_an_edit_during_a_build_is_not_lost(school):
    school.build("popularity", progress=lambda stage, done: stage == "Saving the model" and school.hide("algebra1"))
    assert "algebra1" not in ids(school.recommend("ann", 99))


def test_a_model_of_a_later_format_asks_for_a_build(school, monkeypatch):
    monkeypatch.setattr(live, "FORMAT", live.FORMAT - 1)
    with pytest.raises(StudypathError, match="studypath build"):
        school.recommend("ann")
    monkeypatch.setattr(publishing, "FORMAT", live.FORMAT)
    school.build("popularity")
    assert len(school.recommend("ann")) == 10


def test_threads_get_the_answers_that_one_thread_gets(school):
    def answer(number):
        return school.recommend(f"learner-{number}", kind=["video", "course"][number % 2], diversity=0.3).to_dict()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(answer, range(40))) == list(map(answer, range(40)))


def test_each_thread_sees_its_own_writes_while_others_write_and_build(school):
    def work(number):
        taken, hidden = ids(school.recommend(f"new{number}", 2))
        school.record(f"new{number}", taken)
        school.hide(hidden)
        if number % 4 == 0:
            school.build("linear")
        return {taken, hidden} & {*ids(school.recommend(f"new{number}", 99))}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [set()] * 12


def test_before_a_build_popularity_is_that_of_the_latest_events(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "STAND_IN_EVENTS", 2)
    events = [
        event for number, name in enumerate(["v1"] * 3 + ["v2"] * 2) for event in taking(name, learner=str(number))
    ]
    with Workspace(tmp_path / "school") as school:
        school.ingest(write_tables(tmp_path / "tables", resources=videos(3), events=events))
        assert ids(school.recommend(k=1)) == ["v2"]
        steps = []
        with pytest.raises(StudypathError, match="No model has been built"):
            school.recommend_all(progress=lambda step, _: steps.append(step))
        assert not steps
