"""Two schools that teach much the same, under other ids and names."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from studypath.data.catalogue import Catalogue
from studypath.data.records import Link, Resource
from studypath.errors import StudypathError
from studypath.graph.curriculum import curriculum_of
from studypath.graph.edits import Verdicts
from studypath.graph.facts import Concept
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.graph.neural import DEFAULT_ENCODER
from studypath.learner.matching import courses, syllabus, training
from studypath.learner.matching.courses import match_courses
from studypath.learner.matching.names import ALIKE, by_spelling


def school(prefix, routes, hidden=(), aliases=None):
    """Each course has a lesson for each concept of its route, and each concept needs the one before it."""
    resources, links, concepts = [], [], {}
    for course, names in routes.items():
        resources.append(Resource(course, "course", course.title()))
        for place, name in enumerate(names):
            concepts[name] = Concept(prefix + name, name, aliases=(aliases or {}).get(name, ()))
            resources.append(Resource(lesson := f"{course}{place}", "video", visible=name not in hidden))
            links += [Link(lesson, "part_of", course), Link(lesson, "teaches", prefix + name)]
            links += [Link(prefix + names[place - 1], "prerequisite_of", prefix + name)] if place else []
    catalogue = Catalogue().updated(resources, links)
    graph = KnowledgeGraph.of(Sources(resources, list(concepts.values()), links, [], Verdicts.of([])))
    return SimpleNamespace(catalogue=catalogue, curriculum=curriculum_of(graph, catalogue), visible=catalogue.visible)


NORTH = school(
    "n:",
    {
        "calculus": ["function", "limit", "derivative", "chain rule", "optimisation", "ODE", "Taylor series"],
        "poetry": ["metre", "rhyme", "sonnet"],
        "rates": ["limit", "derivative", "velocity"],
    },
)
SOUTH = school(
    "s:",
    {
        "analysis": ["Functions", "limits", "slope", "chain-rule", "optimization", "differential equation", "exam key"],
        "cooking": ["knife", "stock", "sauce"],
    },
    hidden=["exam key"],
    aliases={"differential equation": ("ODE",)},
)


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(training, "_BATCHES_PER_EPOCH", 1)


def names(concepts):
    return {concept.name for concept in concepts}


def test_concepts_are_paired_by_wording_by_alias_and_by_their_links():
    (found,) = match_courses(NORTH, ["Calculus"], other=SOUTH)
    assert {(pair.ours.name, pair.theirs.name, pair.by) for pair in found.pairs} == {
        ("function", "Functions", "name"),
        ("limit", "limits", "name"),
        ("derivative", "slope", "place"),
        ("chain rule", "chain-rule", "name"),
        ("optimisation", "optimization", "name"),
        ("ODE", "differential equation", "name"),
    }
    assert (found.theirs.id, names(found.only_ours), found.only_theirs) == ("analysis", {"Taylor series"}, [])
    assert 0.8 < found.similarity < 1
    assert "exam key" not in json.dumps(found.to_dict())


def test_hidden_lessons_count_when_asked_for():
    (found,) = match_courses(NORTH, ["calculus"], other=SOUTH, hidden=True)
    assert names(found.only_theirs) == {"exam key"}


def test_a_named_course_gets_an_answer_even_with_nothing_in_common():
    (found,) = match_courses(NORTH, ["poetry"], ["cooking"], SOUTH)
    assert (found.similarity, found.pairs) == (0, [])
    assert found.distance == 2 * (3 + 2 * 0.5)


def test_within_a_school_a_course_does_not_match_itself_but_its_copy_does():
    within = match_courses(NORTH)
    assert [(one.ours.id, one.theirs.id) for one in within] == [("calculus", "rates"), ("rates", "calculus")]
    assert within[0].similarity == within[1].similarity
    assert [(one.similarity, one.distance) for one in match_courses(NORTH, other=NORTH, k=1)] == [(1, 0)] * 3


def test_concepts_past_the_limit_are_counted(monkeypatch):
    monkeypatch.setattr(syllabus, "MOST_CONCEPTS", 4)
    assert match_courses(NORTH, ["calculus"], ["analysis"], SOUTH)[0].left_out == 3 + 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"courses": ["calculs"]}, "nearest: 'Calculus'"),
        ({"against": ["analysis6"], "other": SOUTH}, "no course 'analysis6'"),
        ({"other": school("e:", {"empty": []})}, "No course teaches"),
        ({"against": ["empty"], "other": school("e:", {"empty": []})}, "teaches no known concept"),
        ({"k": 0}, "at least 1"),
        ({}, "9 pairs of courses"),
    ],
)
def test_bad_requests_are_refused(arguments, message, monkeypatch):
    monkeypatch.setattr(courses, "MOST_PAIRS", 8)
    with pytest.raises(StudypathError, match=message):
        match_courses(NORTH, **arguments)


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("sets", "Set", True),
        ("rate of change", "change rate", True),
        ("梯度下降", "梯度下降法", True),
        ("loss function", "activation function", False),
        ("线性回归", "线性代数", False),
        ("", "limit", False),
    ],
)
def test_names_are_alike_by_their_spelling(one, other, alike):
    assert (np.dot(*by_spelling([one, other])) >= ALIKE) == alike


def test_an_encoder_pairs_translations():
    from huggingface_hub import try_to_load_from_cache

    if not try_to_load_from_cache(DEFAULT_ENCODER, "config.json"):
        pytest.skip(f"{DEFAULT_ENCODER} has not been downloaded")
    ours, theirs = school("n:", {"a": ["chain rule", "poetry"]}), school("s:", {"b": ["细胞", "链式法则"]})
    (found,) = match_courses(ours, other=theirs, encoder=DEFAULT_ENCODER)
    assert [(pair.ours.name, pair.theirs.name) for pair in found.pairs] == [("chain rule", "链式法则")]
