import json

import pytest

from studypath import StudypathError, Workspace
from studypath.advisor.moves import AVOID, CONCEPT, FIELD, KIND, KNOW, LENGTH, LEVEL, SHORT, WISH, Move, Trait
from studypath.data.records import AVOIDS, LIKES, Link, Member, Resource
from tests.advisor.colleges import advise, binary_college, resume, turns_to
from tests.schools import ids, lessons, write_tables


def said(school, learner):
    return [(statement.stance, statement.subject) for statement in school._store.statements(learner)]


def until_offer(talk):
    while not talk.turn.resources:
        talk.reply("no")
    return talk.turn.resources


def test_a_history_shortens_the_way(college):
    newcomer = turns_to(advise(college, concepts=["basics"]), "c48")
    assert turns_to(advise(college, concepts=["basics"], history=["c40", "c44"]), "c48") == 1 < newcomer


def test_each_turn_is_new_and_a_question_or_an_offer_until_nothing_is_left(college):
    talk, seen = advise(college, history=["c7"], offers=5), []
    assert "automated" in talk.turn.text
    while not talk.turn.done:
        assert bool(talk.turn.concept) != bool(talk.turn.resources)
        seen += talk.turn.resources or [talk.turn.concept]
        talk.reply("no")
    assert len(seen) == len(set(seen))
    assert {name for name in seen if name[0] == "c"} == {f"c{number}" for number in range(64)} - {"c7"}


def test_yes_accepts_an_offer_and_undo_reopens_it(college):
    talk = advise(college, "ann")
    offered = until_offer(talk)
    assert talk.reply("Yes!").done and talk.accepted == offered
    assert (LIKES, offered[0]) in said(college, "ann")
    assert talk.reply("no").done
    assert talk.reply("undo").resources == offered and not talk.accepted


def test_undo_takes_back_the_answer_and_its_statement(college):
    talk = advise(college, "ann", ["basics"])
    concept = talk.turn.concept
    talk.reply("no")
    assert said(college, "ann") == [(LIKES, "basics"), (AVOIDS, concept)]
    assert talk.reply("undo").concept == concept and said(college, "ann") == [(LIKES, "basics")]
    assert "nothing to undo" in talk.reply("undo").text


def test_unsure_moves_on_and_soon_brings_an_offer(college):
    talk = advise(college, "ann")
    first = talk.turn.concept
    assert talk.reply("unsure").concept not in (first, None)
    assert talk.reply("unsure").resources and not said(college, "ann")


@pytest.mark.parametrize("text", ["", "zxq", "no " * 100_000, "\0\ud800"], ids=["empty", "nonsense", "long", "bytes"])
def test_other_text_loses_nothing(college, text):
    talk = advise(college)
    concept, moves = talk.reply("yes").concept, talk.moves
    assert talk.reply(text).concept == concept and talk.moves == moves and "yes, no" in talk.turn.text


def test_a_conversation_informs_later_recommendations(school):
    def courses():
        return ids(school.recommend("ann", 3, kind="course"))

    before = courses()
    advise(school, "ann", ["idea of french"]).apply(Move(AVOID, Trait(CONCEPT, f"idea of {before[0]}")))
    assert "french" not in before and "french" in courses() and before[0] not in courses()


def test_earlier_conversations_leave_a_new_one_alone(college):
    def opening():
        talk = advise(college, "u1", ["basics"])
        return [talk.turn.to_dict(), *(talk.reply("no").to_dict() for _ in range(4))]

    assert opening() == opening()


def test_it_resumes_after_a_restart_and_a_build_that_renumbers(tmp_path, database_url):
    college = binary_college()
    with Workspace(tmp_path / "school", database_url) as school:
        school.ingest(write_tables(tmp_path / "tables", **college))
        advise(school, "ann")
        talk = advise(school, "ann", ["bit5"], language="zh")
        talk.reply("是")
        before = school._standing().curriculum.index["bit5"]
        (tmp_path / "concepts.csv").write_text("id,name\nalpha,Alpha\nbeta,Beta\n")
        school.ingest(tmp_path / "concepts.csv")
        school.build()
        assert school._standing().curriculum.index["bit5"] != before
    with Workspace(tmp_path / "school", database_url) as school:
        (tmp_path / "aliases.csv").write_text("learner,alias\nann,annie\n")
        school.ingest(tmp_path / "aliases.csv")
        for again in (resume(school, talk.id, "annie"), resume(school, learner="ann")):
            assert (again.id, again.moves, again.turn.concept) == (talk.id, talk.moves, talk.turn.concept)
        assert "你想学习" in again.turn.text and turns_to(again, "c63") < 6
        assert json.loads(json.dumps(again.to_dict()))["turn"]["resources"] == again.turn.resources


def test_a_stale_copy_cannot_overwrite_a_conversation(college):
    talk = advise(college, "ann")
    resume(college, talk.id).reply("yes")
    with pytest.raises(StudypathError, match="gone on elsewhere"):
        talk.reply("no")
    assert not talk.moves and [stance for stance, _ in said(college, "ann")] == [LIKES]


def test_what_is_hidden_or_taken_meanwhile_leaves_the_offer(college):
    talk = advise(college, "ann")
    hidden, taken, _ = until_offer(talk)
    college.hide(hidden)
    college.record("ann", taken)
    offered = resume(college, talk.id).turn.resources or until_offer(resume(college, talk.id))
    assert hidden not in offered and taken not in offered and len(offered) == 3


def test_a_course_teaches_what_its_lessons_teach(school):
    talk = advise(school, concepts=["idea of geology"])
    assert talk.turn.resources[0] == "geology" and "Geology (teaches idea of geology)" in talk.turn.text
    assert set(talk.apply(Move(WISH, Trait(KIND, "video"))).resources) <= set(lessons("geology"))
    assert talk.apply(Move(AVOID, Trait(KIND, "video"))).resources[0] == "geology"


def test_it_says_when_it_lacks_what_was_asked_for(school):
    talk = advise(school, concepts=["idea of geology"], kind="podcast", ask=[])
    assert "nothing for you that matches “podcast”" in talk.turn.text and talk.turn.resources[0] == "geology"
    assert "does not teach “idea of geology”" in talk.reply("no").text
    assert "matches “expert”" in talk.apply(Move(WISH, Trait(LEVEL, "expert"))).text


@pytest.mark.parametrize("barrier", ["hidden", "unreleased", "members"])
def test_concepts_of_unseen_lessons_are_never_named(school_of, barrier):
    courses = [f"c{number}" for number in range(20)]
    details = {"hidden": {"visible": False}, "unreleased": {"opens": 4e9}, "members": {}}[barrier]
    resources = [Resource(id, "course") for id in courses] + [Resource(f"{id}-1", "video", **details) for id in courses]
    links = [Link(f"{id}-1", "part_of", id) for id in courses]
    links += [Link(f"{id}-1", "teaches", "secret") for id in courses[::2]]
    members = {"members": [Member("bob", id) for id in courses]} if barrier == "members" else {}
    school = school_of(build=False, resources=resources, links=links, **members)
    talk = advise(school, "ann", offers=1, kind="video")
    while not talk.turn.done:
        assert talk.turn.resources[0] in courses and "secret" not in talk.turn.text
        talk.reply("no")
    with pytest.raises(StudypathError, match="Nothing is called"):
        advise(school, "ann", ["secret"])


@pytest.fixture
def described(school_of):
    """Courses that differ only in level, length and field."""
    resources = [
        Resource(f"c{n}", "course", level=("Beginner", "Advanced")[n & 1], duration=(600, 9000)[n >> 1 & 1])
        for n in range(32)
    ]
    links = [Link(f"c{n}", "in_field", ("Art", "Law")[n >> 2 & 1]) for n in range(32)]
    return school_of(build=False, resources=resources, links=links)


def test_questions_on_level_length_and_field(described):
    talk, asked = advise(described, offers=1), {}
    while question := talk.turn.question:
        asked[question.facet] = talk.turn.text
        talk.reply("yes" if question.value in ("advanced", SHORT, "law") else "no")
    assert set(asked) == {LEVEL, LENGTH, FIELD} and "80 min" in asked[LENGTH]
    assert int(talk.turn.resources[0][1:]) % 8 == 5
    assert advise(described, offers=1, ask=["concept"]).turn.resources


def test_wishes_count_and_a_later_one_overrules(described):
    talk, short = advise(described, ask=[]), Trait(LENGTH, SHORT)
    talk.apply(Move(WISH, short), Move(AVOID, Trait(FIELD, "art")), Move(WISH, Trait(LEVEL, "beginner")))
    assert {int(id[1:]) % 8 for id in talk.turn.resources} == {4}
    assert {int(id[1:]) % 8 for id in talk.apply(Move(AVOID, short)).resources} == {6}


def test_what_the_learner_knows_is_neither_asked_nor_offered_first(college):
    known = [Move(KNOW, Trait(CONCEPT, f"bit{bit}")) for bit in range(6)]
    first = advise(college, "ann")
    assert first.apply(*known).resources[0] == "c0"
    assert advise(college, "ann").turn.resources[0] == "c0"
    assert first.reply("undo").concept and advise(college, "ann").turn.concept


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda school: advise(school, offers=0), "offers must be"),
        (lambda school: advise(school, ask=["price"]), "not about 'price'"),
        (lambda school: advise(school, language="tlh"), "speaks en and zh"),
        (lambda school: advise(school, concepts=["c3"]), "names a resource"),
        (lambda school: advise(school).reply(None), "must be text"),
        (lambda school: advise(school).apply(Move(KNOW, Trait(LEVEL, "easy"))), "no such move"),
        (lambda school: advise(school).apply(*[Move(WISH, Trait(CONCEPT, "bit0"))] * 501), "at most 500"),
        (lambda school: resume(school), "Name the conversation"),
        (lambda school: resume(school, learner="ann"), "no conversation yet"),
        (lambda school: resume(school, advise(school, "ann").id, "bob"), "no conversation with"),
    ],
)
def test_bad_requests_are_named(college, call, message):
    with pytest.raises(StudypathError, match=message):
        call(college)


def test_the_lessons_of_a_lone_course_are_offered_in_its_place(school_of):
    resources = [Resource("chess", "course"), *(Resource(id, "video") for id in lessons("chess"))]
    school = school_of(resources=resources, links=[Link(id, "part_of", "chess") for id in lessons("chess")])
    offered = until_offer(advise(school))
    assert offered and set(offered) <= set(lessons("chess"))
