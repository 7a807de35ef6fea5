import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.advisor.belief import Belief
from studypath.advisor.moves import CONCEPT, Trait
from studypath.advisor.planning import planned
from studypath.advisor.rules import entropy_rule
from studypath.advisor.simulation import FAILED, MOST_TURNS, Case
from tests.advisor.colleges import BITS, concepts_of

ANSWERS = st.lists(st.tuples(st.integers(0, BITS - 1), st.booleans()), max_size=12)
COURSES = np.arange(2**BITS)


def number(start, concept):
    return start.traits.number(Trait(CONCEPT, concept))


def after(start, answers):
    belief = start.belief
    for bit, yes in answers:
        belief = belief.answered(number(start, f"bit{bit}"), yes)
    return belief


def case_of(start, course):
    concepts = frozenset(number(start, concept) for concept in concepts_of(f"c{course}"))
    return Case(start.history, course, concepts, number(start, "basics"))


@given(ANSWERS)
def test_answers_in_any_order_give_one_distribution_that_rules_nothing_out(start, answers):
    chances = after(start, answers).chances
    assert chances.sum() == pytest.approx(1) and (chances > 0).all()
    assert chances == pytest.approx(after(start, answers[::-1]).chances)


@given(ANSWERS, st.integers(0, BITS - 1))
def test_the_belief_is_the_expectation_of_the_next_belief(start, answers, bit):
    belief, trait = after(start, answers), number(start, f"bit{bit}")
    errors = belief.error_rates(COURSES)
    yes = belief.chances @ np.where(COURSES >> bit & 1, 1 - errors, errors)
    expected = yes * belief.answered(trait, True).chances + (1 - yes) * belief.answered(trait, False).chances
    assert expected == pytest.approx(belief.chances, rel=1e-4)


def test_contradictions_raise_the_inferred_error_rate(start):
    steady, wavering = after(start, [(0, True)] * 4), after(start, [(0, True), (0, False)] * 2)
    course = np.array([1])
    assert steady.error_rates(course) < start.belief.error_rates(course) < wavering.error_rates(course)


def test_a_wish_wins_however_unlikely_its_resources_were(start):
    prior = np.where(COURSES & 1, 1e-6, 1.0)
    chances = Belief.of(start.traits, prior / prior.sum()).wished(number(start, "bit0")).chances
    assert 0.95 < chances[1::2].sum() < 1


def test_knowing_a_concept_lowers_its_courses(start):
    ratio = start.belief.knowing(np.array([number(start, "bit0")])).chances / start.belief.chances
    assert ratio[1] < ratio[63] < ratio[0]


@pytest.mark.parametrize("course", [0, 21, 46, 63])
def test_one_wrong_answer_does_not_lose_the_course(start, course):
    case, mistakes = case_of(start, course), np.arange(MOST_TURNS) == 0
    assert case.turns(planned, start, np.zeros(MOST_TURNS, bool)) <= 8
    assert case.turns(planned, start, mistakes) < FAILED


def test_planning_survives_a_mistake_better_than_eliminating(start):
    mistakes = np.arange(MOST_TURNS) == 0
    planning, eliminating = (
        np.mean([case_of(start, course).turns(policy, start, mistakes) for course in range(0, 64, 3)])
        for policy in (planned, entropy_rule)
    )
    assert planning < eliminating - 1


def test_planning_asks_when_in_doubt_and_offers_when_sure(start):
    assert isinstance(planned(start), int)
    for bit in range(BITS):
        start = start.answered(number(start, f"bit{bit}"), bit == 2)
    assert planned(start)[0] == 4
