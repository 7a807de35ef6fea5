import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from studypath.advisor.language.asides import Aside
from studypath.advisor.language.phrases import senses
from studypath.advisor.language.remarks import Remarks
from studypath.advisor.language.topics import named
from studypath.data.records import KNOWS, LIKES


def said(school, learner, stance):
    return [statement.subject for statement in school._store.statements(learner) if statement.stance == stance]


def until_offer(talk, count=1):
    while len(talk.turn.resources) < count:
        talk.reply("just recommend something")
    return talk.turn.resources


def cited(turn):
    return [citation.title for citation in turn.cited]


def test_a_wish_with_constraints_finds_its_course_and_owns_up_to_the_rest(demo):
    talk = demo.advise()
    turn = talk.reply("something short on neural nets, but no maths")
    assert "Avoiding: mathematics" in turn.text and "fits “short”" in turn.text
    assert until_offer(talk) == ["neural-networks"]
    assert "It fits what you asked for: neural network" in talk.reply("why this one?").text
    assert "You chose “Neural Networks”" in talk.reply("sounds good").text and talk.accepted == ["neural-networks"]


def test_what_is_known_is_stored_shortens_plans_and_is_undone(demo):
    talk = demo.advise("ann")
    before = cited(talk.reply("plan for the chain rule"))
    after = cited(talk.reply("i already know derivatives, so make me a new plan"))
    assert "The derivative" in before and after == ["The chain rule"] and said(demo, "ann", KNOWS) == ["derivative"]
    talk.reply("oops")
    assert not said(demo, "ann", KNOWS)


def test_a_stranger_who_is_stuck_is_told_only_the_prerequisites_that_they_lack(demo):
    talk = demo.advise()
    first = cited(talk.reply("im stuk on backprop"))
    assert first[0] == "Backpropagation" and "The chain rule" in first
    assert "The chain rule" not in cited(talk.reply("I know the chain rule, but backprop still confuses me"))


@pytest.mark.parametrize(("column", "value", "words"), [("start", 754.0, "from 12:34"), ("page", 7, "page 7")])
def test_the_minute_or_page_is_given(standing, column, value, words):
    teaches = standing.curriculum.teaches
    curriculum = replace(standing.curriculum, teaches=replace(teaches, **{column: np.full(len(teaches), value)}))
    aside = Aside(replace(standing, load_curriculum=lambda: curriculum), Remarks("en"))
    aside.unstick(named(standing, "recursion"))
    assert words in aside.lines[0] and getattr(aside.cited[0], column) == value


def test_a_pace_turns_the_last_goal_into_weeks(demo):
    talk = demo.advise()
    steps = cited(talk.reply("roadmap to backpropagation"))
    turn = talk.reply("1 hour a week")
    assert cited(turn) == steps and "Week 3:" in turn.text
    assert "cannot plan for 500 hours" in talk.reply("500 hours a week").text


def test_hidden_material_is_never_named(demo):
    demo.hide("neural-networks")
    talk = demo.advise()
    for text in ("stuck on backprop", "plan for backprop", "backpropagaton", "deep learnin", "neural nets", "why?"):
        shown = json.dumps(talk.reply(text).to_dict()).casefold()
        assert not any(name in shown for name in ("backpropagation", "deep learning", "neural network", "neurons"))


def test_a_missing_topic_is_owned_up_to(demo):
    talk = demo.advise()
    assert "has nothing on “quantum physics”" in talk.reply("got any quantum physics?").text and not talk.moves


def test_a_title_is_offered_at_once(demo):
    assert demo.advise().reply("Querying Data with SQL").resources == ["sql-basics"]


def test_picking_takes_one_offer_and_can_be_changed(demo):
    talk = demo.advise("ann")
    offered = until_offer(talk, 3)
    assert "with that number" in talk.reply("7").text and not talk.accepted
    talk.reply("yes")
    assert talk.reply("the second one").done and talk.accepted == said(demo, "ann", LIKES) == offered[1:2]


def test_yes_with_a_condition_accepts_nothing(demo):
    talk = demo.advise()
    until_offer(talk)
    assert not talk.reply("yes but shorter").done


def test_starting_again_keeps_what_is_known_and_can_be_undone(demo):
    talk = demo.advise()
    talk.reply("I know SQL and want biology")
    moves = talk.moves
    talk.reply("start over")
    assert [move.act for move in demo.resume(talk.id).moves] == ["know"]
    talk.reply("undo")
    assert talk.moves == moves


def test_it_answers_in_the_language_that_was_last_spoken(demo):
    talk = demo.advise()
    assert "关于“递归”，请看" in talk.reply("我卡在递归了").text
    assert "自动" in demo.resume(talk.id).turn.text
    assert "automated" in talk.reply("are you a human?").text


WORDS = st.sampled_from([*(" ".join(phrase) for phrase in list(senses())[::7]), *["SQL", "唐诗", "2", ","] * 60])


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(max_size=30) | st.lists(WORDS, max_size=6).map(" ".join), max_size=4))
def test_any_text_gets_one_kind_of_turn_that_survives_a_restart(demo, texts):
    talk = demo.advise()
    for text in texts:
        turn = talk.reply(text)
        assert turn.text and not (turn.question and turn.offers)
    again = demo.resume(talk.id)
    assert (again.moves, again.turn.question, again.turn.offers) == (talk.moves, talk.turn.question, talk.turn.offers)


def test_naming_a_topic_reopens_what_was_refused_before(demo):
    talk = demo.advise(offers=50)
    assert "linear-algebra" in until_offer(talk)
    talk.reply("none of these")
    talk.reply("eigenvectors")
    assert until_offer(talk) == ["linear-algebra"]


@pytest.mark.parametrize("text", ["sql under 11 minutes", "nothing over 11 minutes on SQL", "11分钟以内的SQL"])
def test_a_limit_of_time_is_kept_to_until_it_is_overruled(demo, text):
    talk, catalogue = demo.advise(), demo._standing().catalogue
    talk.reply(text)
    offered = until_offer(demo.resume(talk.id))
    assert all(id.startswith(("sql-", "design-")) and catalogue.duration[catalogue.index[id]] <= 660 for id in offered)
    talk = demo.resume(talk.id)
    talk.reply("something long")
    assert "sql-basics" in until_offer(talk)


def test_a_limit_that_nothing_meets_is_owned_up_to(demo):
    assert "fits “at most 2 min”" in demo.advise().reply("calculus in under 2 minutes").text


def test_a_later_level_does_not_lose_the_topic(demo):
    talk = demo.advise()
    talk.reply("biology")
    assert "Nothing on “biology” fits “advanced”" in talk.reply("too easy").text.replace("Biology”", "biology”")
    assert until_offer(talk) == ["cells-and-genes"]


def test_yes_to_several_is_a_shortlist_that_a_number_narrows(demo):
    talk = demo.advise("ann")
    offered = until_offer(talk, 3)
    assert "To choose one" in talk.reply("yes").text and "You chose" not in talk.turn.text
    assert "You chose" in talk.reply("2").text and said(demo, "ann", LIKES) == [offered[1]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("federated learning", "nothing on “federated learning”"),
        ("linear programming", "nothing on “linear programming”"),
        ("cell phone repair", "nothing called “cell phone repair”"),
        ("data structures", "The nearest is “Algorithms and Data Structures”"),
        ("I am stuck on maths", "which part"),
    ],
)
def test_a_topic_is_not_silently_taken_for_a_part_of_its_name(demo, text, words):
    assert words in demo.advise().reply(text).text


def test_what_was_watched_and_not_understood_is_not_stored_as_known(demo):
    turn = demo.advise("ann").reply("i watched the recursion video and still dont get it")
    assert cited(turn)[0] == "Thinking with recursion" and not said(demo, "ann", KNOWS)


def test_a_recording_is_cited_by_its_minute_and_not_by_its_slide(standing):
    teaches, count = standing.curriculum.teaches, len(standing.curriculum.teaches)
    teaches = replace(teaches, start=np.full(count, 75.0), page=np.full(count, 3))
    curriculum = replace(standing.curriculum, teaches=teaches)
    aside = Aside(replace(standing, load_curriculum=lambda: curriculum), Remarks("en"))
    aside.unstick(named(standing, "recursion"))
    assert "from 1:15" in aside.lines[0] and "page" not in aside.lines[0] and aside.cited[0].page is None


def test_a_piece_is_cited_by_its_bar_in_answers_paths_and_reasons(demo):
    turn = demo.advise().reply("I am stuck on syncopation")
    assert {one.kind for one in turn.cited if one.bar} == {"piece"} and "bar 1" in turn.text
    path = demo.path("syncopation")
    assert {step.kind for step in path.steps if step.bar} == {"piece"} and "see bar 1" in path.to_markdown()
    reasons = [one for item in demo.recommend(history=["music-twinkle"], kind="piece") for one in item.reasons]
    assert any(f"(in bar {fact.bar})" in reason.text for reason in reasons for fact in reason.facts if fact.bar)


def test_a_conversation_follows_edits_of_the_graph(demo):
    talk = demo.advise("simulated-001")
    demo.graph_editor.add("aardvark theory")
    assert "You already know: aardvark theory." in talk.reply("I know aardvark theory").text
    demo.graph_editor.rename("recursion", "self-calls")
    assert talk.reply("I want self-calls").offers[0].teaches == ["self-calls"]
