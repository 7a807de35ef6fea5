import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.records import GOAL, KNOWS, LACKS, Event, Link, Statement
from studypath.errors import StudypathError
from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from studypath.search.names import UnknownName
from tests.paths.schools import chain, lesson, plan, taken
from tests.schools import lessons, taking

ABC = lesson("A", 10, "a"), lesson("B", 10, "b"), lesson("C", 10, "c"), chain("a b c")


def said(*pairs):
    return [Statement("ann", stance, subject, 1.7e9 + number) for number, (stance, subject) in enumerate(pairs)]


def guess(source, relation, target, *evidence):
    return Fact(source, relation, target, 0.8, INFERRED, evidence)


@settings(max_examples=40)
@given(
    st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda pair: pair[0] < pair[1]), min_size=4),
    st.lists(st.tuples(st.integers(1, 40), st.sets(st.integers(0, 7), min_size=1, max_size=4)), min_size=1, max_size=7),
    st.sets(st.tuples(st.integers(0, 7), st.integers(0, 6)), max_size=3),
)
def test_every_ancestor_is_taught_after_its_own_or_is_a_gap(edges, offers, assumed):
    parts = [lesson(f"R{n}", minutes, " ".join(f"c{c}" for c in own)) for n, (minutes, own) in enumerate(offers)]
    parts += [chain(f"c{a} c{b}") for a, b in edges] + [chain(f"c{c} R{n}") for c, n in assumed if n < len(offers)]

    def ancestors(concept):
        return {one for a, b in edges if f"c{b}" == concept for one in (f"c{a}", *ancestors(f"c{a}"))}

    goal = f"c{max(b for _, b in edges)}"
    path = plan(goal, *parts)
    order = [concept for step in path.steps for concept in step.concepts]
    assert len({*order, *path.gaps}) == len(order) + len(path.gaps)
    assert {goal, *ancestors(goal)} <= {*order, *path.gaps}
    assert not any(int(gap[1]) in own for gap in path.gaps for _, own in offers)
    assert all(ancestors(concept).isdisjoint(order[place:]) for place, concept in enumerate(order))
    assert all(int(c[1]) in offers[int(step.resource[1])][1] for step in path.steps for c in step.concepts)
    assert path.seconds == sum(60 * offers[int(resource[1])][0] for resource in set(taken(path)))
    assert path.to_svg().count("<g>") == len(path.steps) + len(path.gaps)


def test_a_resource_that_serves_two_steps_is_counted_once():
    path = plan("c", *ABC, lesson("AC", 15, "a c"))
    assert [(step.resource, step.seconds, step.revisit) for step in path.steps] == [
        ("AC", 900, False), ("B", 600, False), ("AC", 0, True),
    ]  # fmt: skip
    assert [other.resource for other in path.steps[0].alternatives] == ["A"]
    assert [step.reason for step in path.steps[1:]] == ["“b” is needed for “c”.", "“c” is your goal."]


def test_the_engine_decides_between_near_equals_only():
    crowd = [Event(f"learner-{n}", "liked") for n in range(9)]
    assert taken(plan("a", lesson("plain", 200, "a"), lesson("liked", 201, "a"), others=crowd)) == ["liked"]
    assert taken(plan("a", lesson("plain", 200, "a"), lesson("liked", 205, "a"), others=crowd)) == ["plain"]


def test_one_of_a_group_is_enough_and_its_own_prerequisites_count():
    parts = [lesson("G", 5, "goal"), lesson("X", 5, "x"), lesson("Y", 20, "y"), lesson("W", 30, "w")]
    parts += [chain("x goal", "either"), chain("y goal", "either"), chain("untaught goal", "either")]
    assert taken(plan("goal", *parts)) == ["X", "G"]
    assert taken(plan("goal", *parts, chain("w x"))) == ["Y", "G"]
    assert taken(plan("goal", *parts, chain("w x"), chain("w goal"))) == ["W", "X", "G"]
    assert taken(plan("goal", *parts, statements=said((KNOWS, "y")))) == ["G"]


def test_a_group_prefers_what_a_needed_resource_teaches_anyway():
    parts = lesson("G", 60, "goal y"), lesson("X", 5, "x"), chain("x goal", "either"), chain("y goal", "either")
    assert taken(plan("goal", *parts)) == ["G"]


def test_the_prerequisites_of_a_resource_come_first_and_count_against_it():
    parts = lesson("short", 5, "a"), lesson("first", 10), chain("first short")
    assert taken(plan("a", *parts, lesson("long", 20, "a"))) == ["first", "short"]
    assert taken(plan("a", *parts, lesson("long", 12, "a"))) == ["long"]
    assert taken(plan("a", lesson("sequel", 5, "a"), chain("a sequel"), lesson("long", 20, "a"))) == ["long"]


def test_only_firm_mastery_vouches_for_what_lies_behind_it():
    assert taken(plan("c", *ABC, events=taking("B", action="complete"))) == ["A", "C"]
    path = plan("c", *ABC, statements=said((KNOWS, "b")))
    assert (taken(path), path.known) == (["C"], ["b"])
    assert taken(plan("c", *ABC, statements=said((LACKS, "a"), (KNOWS, "b")))) == ["A", "C"]


def test_a_started_resource_costs_what_is_left():
    path = plan("a", lesson("A", 10, "a"), lesson("long", 16, "a"), events=taking("long", action="watch", progress=0.5))
    assert (taken(path), path.seconds) == (["long"], 480)


def test_an_exercise_teaches_only_where_nothing_else_does():
    assert taken(plan("a", lesson("drill", 1, "a", "exercise"), lesson("A", 30, "a"))) == ["A"]
    assert "Only an exercise" in plan("a", lesson("drill", 1, "a", "exercise")).steps[0].reason


def test_lessons_are_taken_rather_than_their_course_unless_it_is_needed_anyway():
    parts = (
        lesson("all", None, "a b z", "course"),
        lesson("A", 10, "a", course="all"),
        lesson("B", 10, "b", course="all"),
    )
    assert taken(plan("a", *parts)) == ["A"]
    path = plan("z", *parts, lesson("outside", 5, "a"), chain("a z"))
    assert (taken(path), path.seconds) == (["A", "all"], 1200)


def test_a_course_is_its_lessons_in_order_after_all_that_they_need():
    parts = [lesson("first", None, kind="course"), lesson("second", None, kind="course"), chain("first second")]
    parts += [lesson("F", 5, course="first"), lesson("S2", 5, "b", course="second", position=2)]
    parts += [lesson("S1", 5, course="second", position=1), lesson("A", 5, "a"), chain("a b")]
    assert taken(plan("second", *parts)) in (["F", "S1", "A", "S2"], ["A", "F", "S1", "S2"])
    assert taken(plan("second", *parts, events=taking("F", "S1", "A", action="complete"))) == ["S2"]


def test_a_course_keeps_its_order_where_a_concept_comes_too_early():
    parts = [lesson("all", None, kind="course"), chain("a b"), chain("a c")]
    parts += [lesson(f"L{n}", 5, own, course="all", position=n) for n, own in enumerate(["b c", "a", "b"])]
    steps = [(step.resource, step.concepts) for step in plan("all", *parts).steps]
    assert steps[:2] == [("L0", []), ("L1", ["a"])]
    assert sorted(steps[2:]) == [("L0", ["c"]), ("L2", ["b"])]


def test_a_broad_concept_stands_for_its_narrower_ones():
    broad = [Link("field", "broader_than", "a"), Link("field", "broader_than", "b")]
    assert (taken(path := plan("field", *ABC, broad)), path.gaps) == (["A", "B"], [])
    assert taken(plan("z", *ABC, broad, lesson("Z", 5, "z"), chain("field z"))) == ["A", "B", "Z"]


def test_what_is_hidden_is_never_named():
    parts = lesson("A", 5, "a"), lesson("secret1", 5, "secret2", visible=False), lesson("C", 5, "c")
    path = plan("c", *parts, lesson("secret3", 1, "a c", visible=False), chain("a secret2 c"))
    assert (taken(path), path.gaps, path.withheld) == (["A", "C"], [], 1)
    assert "secret" not in json.dumps(path.schedule(1).to_dict()) + path.to_svg() + path.to_markdown()


def test_inferred_prerequisites_count_only_where_the_tables_are_silent():
    parts, facts = (*ABC, lesson("Y", 5, "y"), lesson("Z", 5, "z")), [guess("y", "prerequisite_of", c) for c in "az"]
    assert taken(plan("c", *parts, facts=facts)) == ["A", "B", "C"]
    assert [step.reason for step in plan("z", *parts, facts=facts).steps][:-1] == ["“y” is probably needed for “z”."]
    assert taken(plan("z", *parts, facts=facts, inferred=False)) == ["Z"]


@pytest.mark.parametrize(("modality", "clip", "seconds"), [("title", (600, 1500), 900), ("speech", (None, None), 3600)])
def test_headings_delimit_a_clip_and_mentions_do_not(modality, clip, seconds):
    starts = {"a": 0, "b": 600, "c": 1500}
    facts = [guess("talk", "teaches", name, Evidence("talk", modality, name, at)) for name, at in starts.items()]
    (step,) = plan("b", lesson("talk", 60), concepts=[Concept(name, name) for name in starts], facts=facts).steps
    assert ((step.start, step.end), step.seconds) == (clip, seconds)


def test_free_text_may_name_several_goals_and_an_unknown_one_gets_the_nearest():
    parts = lesson("L", 5, "limits"), lesson("V", 5, "vectors"), lesson("S", 5, title="SQL for analysts")
    assert plan("I want to learn limits and vectors", *parts).goals == ["limits", "vectors"]
    assert (taken(path := plan("SQL", *parts)), path.exact) == (["S"], False)
    with pytest.raises(UnknownName) as error:
        plan("sectors", *parts)
    assert error.value.nearest[0] == ("vectors", "vectors")


def test_the_learners_own_goal_is_the_default():
    assert taken(plan(None, *ABC, statements=said((GOAL, "b")))) == ["A", "B"]
    with pytest.raises(StudypathError, match="Name a goal"):
        plan(None, *ABC)


def test_the_path_follows_the_learner_and_the_catalogue_without_a_build(school):
    assert taken(school.path("Chess", "new")) == lessons("chess")
    school.record("new", "chess1", "complete")
    school.hide("chess5")
    assert taken(school.path("Chess", "new")) == lessons("chess")[1:4]
