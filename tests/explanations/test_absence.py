import pytest

from studypath import StudypathError
from studypath.data.records import Link, Member, Resource
from studypath.explanations.absence import Missing
from tests.schools import ids, videos


@pytest.mark.parametrize(
    ("resource", "request_", "rule"),
    [
        ("chess1", {}, "taken"),
        ("chess", {}, "begun"),
        ("french2", {}, "completed"),
        ("chess2", {"exclude": "chess2"}, "exclude"),
        ("chess2", {"only": "chess3"}, "only"),
        ("chess2", {"tag": "algebra"}, "tag"),
        ("algebra", {}, "kind"),
        ("chess2", {}, "listed"),
        ("history5", {"k": 2}, "outranked"),
    ],
)
def test_the_rule_is_named_and_agrees_with_the_list(school, resource, request_, rule):
    school.record("ann", "french", "complete")
    school.record("ann", "chess1", "complete")
    answer = school.why_not(resource, "ann", **request_)
    assert answer.rule == rule
    assert answer.title in answer.text
    assert (resource in ids(school.recommend("ann", **request_))) == (rule == "listed")
    assert not answer.rank or school.recommend("ann", 99)[answer.rank - 1].resource == resource


def test_a_barred_resource_keeps_its_title_and_prerequisites_to_itself(school_of):
    barred = {"hidden": {"visible": False}, "unreleased": {"opens": 4e9}, "members": {}}
    school = school_of(
        resources=[*(Resource(id, "video", "Secret", **fields) for id, fields in barred.items()), *videos(2)],
        links=[Link("members", "part_of", "v1"), *(Link("v0", "prerequisite_of", id) for id in barred)],
        members=[Member("bob", "v1")],
    )
    for rule in barred:
        answer = school.why_not(rule, "ann")
        assert (answer.rule, answer.missing) == (rule, ())
        assert "Secret" not in str(answer.to_dict())
    with pytest.raises(StudypathError, match="no resource with the id 'typo'"):
        school.why_not("typo", "ann")


def test_missing_prerequisites_are_named_until_one_of_their_group_is_mastered(school_of):
    school = school_of(
        resources=[*videos(4), Resource("draft", "video", visible=False)],
        concepts=[(f"K{n}", name, None, ()) for n, name in enumerate(["Python", "Java", "Sorting", "Secrets"])],
        links=[
            *(Link(id, "teaches", f"K{n}") for n, id in enumerate(["v0", "v1", "v2", "draft"])),
            *(Link(concept, "prerequisite_of", "K2", group="language") for concept in ("K0", "K1")),
            *(Link(needed, "prerequisite_of", "v2") for needed in ("v3", "draft", "K3")),
        ],
    )
    answer = school.why_not("v2", "ann", 1, language="zh")
    assert set(answer.missing) == {
        Missing("v3", "v3", None),
        Missing("K0", "Python", "v0"),
        Missing("K1", "Java", "v1"),
    }
    assert "尚未掌握" in answer.text
    assert "“Python”" in answer.text
    school.record("ann", "v1", "complete")
    assert school.why_not("v2", "ann", 1).missing == (Missing("v3", "v3", None),)


def test_a_lesson_needs_what_its_course_does_and_a_course_what_its_lessons_do(school_of):
    links = [Link("v0", "part_of", "c"), Link("v1", "part_of", "c"), Link("v0", "prerequisite_of", "v1")]
    links += [Link("v2", "prerequisite_of", "c"), Link("v3", "prerequisite_of", "v1")]
    school = school_of(resources=[Resource("c", "course"), *videos(4)], links=links)
    assert {missing.id for missing in school.why_not("v0", "ann").missing} == {"v2"}
    assert {missing.id for missing in school.why_not("c", "ann").missing} == {"v2", "v3"}
