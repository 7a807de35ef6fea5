from datetime import datetime

import numpy as np
import pytest

from studypath import StudypathError, Workspace
from studypath.data.records import Event, Link, Member, Resource
from studypath.models import SCORERS
from tests.schools import CATALOGUE, SUBJECTS, ids, lessons, taking, videos, walks, write_tables


def subjects(items):
    return [item.resource.rstrip("12345") for item in items]


def test_from_tables_to_lists_that_follow_another_workspaces_changes(tmp_path, database_url):
    with Workspace(tmp_path / "w", database_url) as school, Workspace(tmp_path / "w", database_url) as other:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE, events=walks(100)))
        report = school.build()
        assert (report.version, report.resources, report.learners) == (1, 48, 100)
        assert other.recommend("新生/1").cold

        assert school.record("新生/1", "algebra1", "complete", id="event-1")
        assert not other.record("新生/1", "french1", id="event-1")
        items = other.recommend("新生/1")
        assert (items[0].resource, items.cold, items.fallback) == ("algebra2", False, None)

        school.hide("algebra2")
        school.edit("chess4", tags=["New"])
        assert other.recommend("新生/1")[0].resource == "algebra3"
        assert ids(other.recommend("新生/1", tag="new")) == ["chess4"]
        assert other.recommend_all().filter(learner="新生/1")["resource"].to_list() == ids(school.recommend("新生/1"))


def test_the_order_of_a_history_matters_and_it_follows_the_learners_own(school):
    assert school.recommend(history=["chess1", "french1"])[0].resource == "french2"
    assert school.recommend(history=["french1", "chess1"])[0].resource == "chess2"
    school.record("ann", "french1", time=datetime(2099, 1, 1))
    joined = ids(school.recommend("ann", 99, history="chess1"))
    assert joined[0] == "chess2"
    assert "french1" not in joined


def test_a_newcomer_starts_at_the_beginning_and_unknown_ids_are_named(school):
    items = school.recommend("nobody", history=["typo"], exclude=["gone"])
    assert (len(items), items.cold, items.unknown) == (10, True, ["typo", "gone"])
    assert items[0].resource in {f"{subject}1" for subject in SUBJECTS}


def test_lessons_lead_to_the_course_that_learners_take_next(school):
    assert school.recommend(history=lessons("biology"), kind="course")[0].resource == "chess"


def test_a_catalogue_with_no_activity_follows_its_syllabus(school_of):
    school = school_of(**CATALOGUE)
    assert ids(school.recommend(history="chess2", k=2)) == ["chess3", "chess4"]
    assert set(ids(school.recommend("ann", 8, kind="video"))) == {f"{subject}1" for subject in SUBJECTS}
    assert school.recommend_all().shape == (0, 4)


def test_with_no_activity_a_course_that_needs_another_starts_after_it(school_of):
    links = [*CATALOGUE["links"], Link("biology", "prerequisite_of", "algebra")]
    listed = ids(school_of(resources=CATALOGUE["resources"], links=links).recommend("ann", 50))
    assert sorted(listed) == [lesson for subject in SUBJECTS for lesson in lessons(subject)]
    assert listed.index("biology3") < listed.index("algebra1") < listed.index("algebra2")


def test_a_catalogue_of_one_resource(school_of):
    school = school_of(events=taking("only"))
    assert ids(school.recommend("bob", diversity=1)) == ["only"]
    assert school.recommend("ann") == school.similar("only") == []


def test_an_events_file_alone_is_enough_and_ids_may_be_numbers(tmp_path):
    rows = [f"{learner},{item}\n" for learner in range(9) for item in ((10, 30, 20) if learner % 3 else (40, 50))]
    (tmp_path / "log.csv").write_text("user_id,item_id\n" + "".join(rows) + "77,10\n")
    with Workspace(tmp_path / "w") as school:
        school.ingest(tmp_path / "log.csv")
        school.build()
        assert ids(school.recommend(77, 2)) == ["30", "20"]
        assert ids(school.recommend(history=np.array([40]), k=np.int64(1))) == ["50"]


def test_chinese_titles_are_compared_and_searched(school_of):
    titles = ["机器学习导论", "唐诗宋词鉴赏", "有机化学", "宏观经济", "深度学习与机器视觉", "唐诗的格律"]
    school = school_of(resources=[Resource(f"课{number}", "course", title) for number, title in enumerate(titles)])
    assert school.recommend(history="课0")[0].resource == "课4"
    assert school.similar("课1")[0].resource == "课5"
    school.record("小明", query="经济学")
    assert school.recommend("小明")[0].resource == "课3"


@pytest.mark.parametrize("kind", ["video", "course"])
def test_a_low_rating_pushes_look_alikes_down(school, kind):
    rated, alike = ("chess1", "chess2") if kind == "video" else ("biology", "chess")
    places = {}
    for score in (1, None, 5):
        if score:
            school.record(f"gave {score}", rated, "rate", score=score)
        school.record(f"gave {score}", "french1", "view")
        places[score] = ids(school.recommend(f"gave {score}", 99, kind=kind, exclude=rated)).index(alike)
    assert places[5] <= places[None] < places[1]


@pytest.mark.parametrize(
    ("weak", "strong"),
    [({"action": "view"}, {"action": "complete"}), ({"progress": 0.05}, {"progress": 0.95})],
    ids=["action", "progress"],
)
def test_a_strong_signal_counts_for_more_than_a_weak_one(school_of, weak, strong):
    school, leads = school_of(**CATALOGUE), []
    for learner, signals in {"ann": (weak, strong), "bob": (strong, weak)}.items():
        for resource, signal in zip(("chess1", "french1"), signals, strict=True):
            school.record(learner, resource, **signal)
        scores = {item.resource: item.score for item in school.recommend(learner, 99)}
        leads.append(scores["chess2"] / scores["french2"])
    assert leads[0] < 1 < leads[1]


@pytest.mark.parametrize("kind", ["video", "course"])
@pytest.mark.parametrize("history", [[], ["algebra1"]])
def test_a_search_brings_its_matches_forward(school, kind, history):
    for resource in history:
        school.record("ann", resource)
    assert "geology" not in subjects(school.recommend("ann", 3, kind=kind))
    school.record("ann", query="Geology")
    items = school.recommend("ann", 3, kind=kind)
    assert "geology" in subjects(items)
    assert "It matches the search “Geology”." in [reason.text for item in items for reason in item.reasons]


def test_a_search_finds_matches_of_the_wanted_kind_among_many_others(school_of):
    clips = [Resource(f"v{number}", "video", ["Geology", "Chess", "Art"][number % 3]) for number in range(60)]
    school = school_of(resources=[*clips, Resource("art", "course", "Art"), Resource("c", "course", "Field geology")])
    school.record("ann", query="geology")
    assert school.recommend("ann", kind="course")[0].resource == "c"


def test_the_common_words_of_a_search_match_nothing_by_themselves(school_of):
    titles = ["Supply and demand", "Salt and pepper", "Kings and queens", "Cats and dogs", "Chess", "French"]
    school = school_of(resources=[Resource(title, "course", title) for title in titles])
    school.record("ann", query="supply and demand")
    found = [item.resource for item in school.recommend("ann") if "search" in {r.cause for r in item.reasons}]
    assert found == ["Supply and demand"]


def test_a_search_that_matches_nothing_leaves_a_newcomer_cold(school):
    school.record("ann", query="zzz")
    assert school.recommend("ann").cold


def test_diversity_keeps_the_best_first_and_spreads_the_rest(school):
    plain, varied = (school.recommend(history="chess1", k=5, diversity=diversity) for diversity in (0, 1))
    assert varied[0] == plain[0]
    assert len(set(subjects(plain))) <= 2
    assert len(set(subjects(varied))) >= 4


def test_similar_resources_are_of_the_same_kind_unless_another_is_asked_for(school):
    assert set(ids(school.similar("chess3", 4))) == {*lessons("chess")} - {"chess3"}
    assert set(ids(school.similar("chess", 99))) == {*SUBJECTS} - {"chess"}
    assert {item.kind for item in school.similar("chess3", kind="course")} == {"course"}


@pytest.mark.parametrize(
    "request_",
    [{}, {"kind": "course"}, {"diversity": 0.5, "exclude": "algebra5"}, {"only": ["chess", "chess2", "french4"]}],
    ids=str,
)
def test_everyones_lists_equal_each_learners_own(school, tmp_path, request_):
    events = [Event("searcher", None, 5, "search", query="geology"), Event("critic", "chess1", 5, "rate", score=1)]
    school.ingest(write_tables(tmp_path / "more", events=events, members=[Member("member", "chess")]))
    table = school.recommend_all(**request_)
    for learner in ["searcher", "critic", "member", *(f"learner-{number}" for number in range(0, 300, 15))]:
        rows, items = table.filter(learner=learner), school.recommend(learner, **request_)
        assert rows.select("rank", "resource").rows() == list(enumerate(ids(items), 1))
        assert rows["score"].to_list() == pytest.approx([item.score for item in items], rel=1e-4)


def test_progress_only_moves_forward(school):
    shares = []
    school.build(progress=lambda stage, done: shares.append(done))
    assert shares == sorted(shares)
    assert 0 == shares[0] < shares[-1] <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda school: school.recommend("ann", 0), "k must"),
        (lambda school: school.recommend("ann", 2.5), "k must"),
        (lambda school: school.recommend("ann", diversity=2), "diversity must"),
        (lambda school: school.recommend("ann", diversity=None), "diversity must"),
        (lambda school: school.recommend(" "), "id must"),
        (lambda school: school.recommend(history=[1.5]), "id must"),
        (lambda school: school.similar("missing"), "no resource with the id 'missing'"),
        (lambda school: school.hide("missing"), "no resource with the id 'missing'"),
        (lambda school: school.edit("chess", colour="red"), "cannot be edited"),
        (lambda school: school.edit("chess", opens="soon"), "opens must"),
        (lambda school: school.edit("chess1", duration=float("inf")), "duration must"),
        (lambda school: school.edit("chess1", duration=-5), "duration must"),
        (lambda school: school.record("ann"), "needs a resource"),
        (lambda school: school.record("ann", query="  "), "needs a resource"),
        (lambda school: school.record("ann", "chess", 5), "action must"),
        (lambda school: school.record("ann", "chess", progress=50), "progress must"),
        (lambda school: school.record("ann", "chess", score="good"), "score must"),
        (lambda school: school.record("ann", "chess", time="today"), "time must"),
        (lambda school: school.record("ann", "chess", time=1.7e12), "milliseconds"),
        (lambda school: school.build("magic"), ", ".join(SCORERS)),
    ],
)
def test_a_bad_request_says_what_is_wrong_and_changes_nothing(school, call, message):
    before = school.recommend("ann")
    with pytest.raises(StudypathError, match=message):
        call(school)
    assert school.recommend("ann") == before


def test_ids_that_no_database_can_hold_are_refused_alike(tmp_path, database_url):
    with Workspace(tmp_path / "w", database_url) as school:
        for learner in ("a\0b", "caf\udce9"):
            with pytest.raises(StudypathError):
                school.record(learner, "v0")


def test_a_workspace_says_which_step_is_missing(school_of, tmp_path):
    with Workspace(tmp_path / "empty") as empty:
        for call in (empty.build, empty.recommend, empty.recommend_all):
            with pytest.raises(StudypathError, match="studypath ingest"):
                call()
    with pytest.raises(StudypathError, match="studypath build"):
        school_of(build=False, resources=videos(2)).recommend_all()


def test_a_completed_course_takes_its_lessons_with_it(school):
    course = next(iter(SUBJECTS))
    school.record("new", course, action="enrol")
    assert set(lessons(course)) <= set(ids(school.recommend("new", k=100, kind="video")))
    school.record("new", course, action="complete")
    assert not set(lessons(course)) & set(ids(school.recommend("new", k=100, kind="video")))


def test_a_mistyped_id_is_not_recommended_until_a_second_learner_uses_it(school_of):
    school = school_of(resources=videos(2), events=[Event("first", "typo")])
    assert set(ids(school.recommend("other"))) == {"v0", "v1"}
    school.record("second", "typo")
    school.build()
    assert "typo" in ids(school.recommend("other"))


def test_a_resource_added_after_the_build_reaches_those_who_studied_its_like(school, tmp_path):
    added = [Resource("extra", "video", "Chess extra", tags=("chess",))]
    school.ingest(write_tables(tmp_path / "more", resources=added))
    assert "extra" in ids(school.recommend(history=lessons("chess"), k=10))
    assert "extra" not in ids(school.recommend(history=lessons("algebra")[:1], k=5))


def test_an_endless_id_is_not_recorded(tmp_path):
    with Workspace(tmp_path) as school, pytest.raises(StudypathError, match="512 characters"):
        school.record("a" * 513, "v1")
