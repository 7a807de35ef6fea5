import json

import pytest

from studypath import StudypathError
from studypath.evaluation.advising import HEADER, evaluate_advisor
from tests.advisor.colleges import binary_college
from tests.schools import CATALOGUE, tables_of, videos, walks


def test_errors_hurt_elimination_most_and_offering_not_at_all():
    evaluation = evaluate_advisor(tables_of(**binary_college(learners=60)), (0, 0.2), networks=False)
    found = {(one.policy, one.error_rate): one for one in evaluation.outcomes if one.group == "newcomer"}
    assert found["Offering only", 0].success == found["Offering only", 0.2].success
    assert found["Offering only", 0].success["10"] == 30 / 64
    assert found["Entropy rule", 0].success["10"] == 1
    assert found["Advisor, planning", 0.2].success["15"] > found["Entropy rule", 0.2].success["15"] + 0.1
    assert {len(row) for row in evaluation.rows()} == {len(HEADER)}
    assert len(json.loads(json.dumps(evaluation.to_dict()))["outcomes"]) == 12


def test_the_papers_models_and_ablations_run_on_courses_of_lessons(monkeypatch):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    monkeypatch.setattr("studypath.advisor.training._MOST_CONVERSATIONS", 20)
    evaluation = evaluate_advisor(tables_of(**CATALOGUE, events=walks()))
    known = {one.policy: one for one in evaluation.outcomes if one.group == "known"}
    assert len(known) == 9 and {"SCPR", "ACDG", "ACDG, no pruning"} < set(known) and not evaluation.notes
    assert all(one.mean_turns == 1 for one in known.values()), "each course has a concept of its own"


def test_without_activity_only_newcomers_are_simulated():
    evaluation = evaluate_advisor(tables_of(**binary_college()))
    assert {one.group for one in evaluation.outcomes} == {"newcomer"} and "too little" in evaluation.notes[0]


def test_what_cannot_be_simulated_is_refused():
    with pytest.raises(StudypathError, match="teaches a concept"):
        evaluate_advisor(tables_of(resources=videos(5)))
    with pytest.raises(StudypathError, match="error rate"):
        evaluate_advisor(tables_of(resources=videos(5)), [10])
