from dataclasses import replace
from string import Formatter

import numpy as np
import pytest

from benchmarks.cited_facts import Records
from benchmarks.explanations import rank_without
from studypath import StudypathError, Workspace
from studypath.data.records import GOAL, LIKES, Event, Link, Resource, Statement
from studypath.engine.followers import followers
from studypath.explanations.explainer import reasons_for
from studypath.explanations.results import Fact
from studypath.explanations.wording import TEMPLATES
from studypath.models import SCORERS
from studypath.models.goal import GoalScorer
from studypath.models.readiness import ReadinessScorer
from tests.explanations.standings import facts, listed, reasons, with_stages
from tests.schools import histories_of, taking, videos, walks

ALPHA, BETA = Resource("a", "video", "Alpha"), Resource("b", "video", "Beta")


def counted(standing, events):
    routes = {}
    for event in events:
        routes.setdefault(event.learner, []).append(event.resource)
    return with_stages(standing, followers=followers(histories_of(standing.catalogue, *routes.values())))


# The two that are left out have nothing to say of a bare history, and have a test of their own.
@pytest.mark.parametrize("model", [name for name in SCORERS if name not in ("readiness", "goal")])
def test_every_scorer_serves_alone_and_explains_itself(school, model):
    assert school.build(model).model == model
    personal, newcomer = school.recommend(history=["algebra1", "algebra2"]), school.recommend("nobody")
    assert len(personal) == len(newcomer) == len(school.similar("chess1")) == 10
    assert model in {reason.cause for reason in reasons(personal + newcomer)}
    assert {reason.resource for reason in reasons(personal)} <= {None, "algebra1", "algebra2"}
    assert [item.history_shapley.total for item in personal] == pytest.approx([i.score for i in personal], abs=1e-6)
    assert school.recommend_all(1)["learner"].n_unique() == 300


def test_a_reason_names_what_two_resources_share(school_of):
    school = school_of(
        resources=[ALPHA, BETA, *videos(3)],
        concepts=[("K1", "Recursion", None, ())],
        links=[Link("a", "teaches", "K1"), Link("b", "teaches", "K1")],
    )
    reason = school.recommend(history="a")[0].reasons[0]
    assert reason.text in {"It shares “Recursion” with “Alpha”.", "It has “Recursion” in common with “Alpha”."}
    assert reason.facts == (Fact("b", "teaches", "K1"), Fact("a", "teaches", "K1"), Fact("a", "in_history"))


def test_a_hidden_resource_of_the_history_is_not_cited(school):
    assert "chess1" in {reason.resource for reason in reasons(school.recommend(history="chess1"))}
    school.hide("chess1")
    assert not any(r.resource or "Chess Ac" in r.text for r in reasons(school.recommend(history="chess1")))


@pytest.mark.parametrize("model", ["linear", "ease"])
def test_a_disliked_resource_is_not_cited_as_leading_anywhere(school, model):
    school.build(model)
    school.record("ann", "biology2", "dislike")
    assert {reason.resource for reason in reasons(school.recommend("ann", 99))} == {None}


@pytest.mark.parametrize(("learners", "told"), [(4, False), (5, True)])
def test_nothing_is_said_of_what_only_a_few_learners_did(school_of, learners, told):
    school = school_of(events=[event for n in range(learners) for event in taking("a", "b", learner=f"u{n}")])
    assert any("earners" in reason.text for reason in reasons(school.recommend(history="a"))) == told


def test_only_the_first_lessons_of_a_syllabus_are_said_to_come_early(tmp_path):
    lessons = [f"v{place}" for place in range(6)]
    rows = "".join(f"{lesson},video,{place}\n" for place, lesson in enumerate(lessons))
    (tmp_path / "resources.csv").write_text(f"id,kind,position\nc,course,\nloose,video,\n{rows}")
    (tmp_path / "links.csv").write_text("source,relation,target\n" + "".join(f"{v},part_of,c\n" for v in lessons))
    (tmp_path / "events.csv").write_text("learner,resource\nann,loose\n")
    with Workspace(tmp_path / "school") as school:
        school.ingest(tmp_path)
        school.build()
        items = school.recommend("newcomer", kind="video")
    assert [item.resource for item in items if "early" in item.reasons[0].text] == lessons[:3]


@pytest.mark.parametrize(("both", "told"), [(4, False), (5, True)])
def test_the_group_that_counts_is_those_who_took_both(school_of, both, told):
    events = [event for n in range(both) for event in taking("a", "b", "a", "b", learner=f"u{n}")]
    events += [Event(f"{resource}{n}", resource) for resource in "ab" for n in range(20)]
    items = listed(counted(school_of(events=events)._standing(history="a"), events))
    assert {fact.count for fact in facts(items) if fact.object == "a" and fact.count} == ({5} if told else set())
    assert any("earners" in reason.text for reason in reasons(items) if reason.resource) == told


def test_every_cited_fact_is_in_the_records(school):
    records = Records(school._store.snapshot().tables, school.graph())
    for learner in range(12):
        standing = counted(school._standing(f"learner-{learner}"), walks())
        items = listed(standing)
        assert [fact for fact in facts(items) if not records.hold(fact, standing)] == []
        assert 3 <= max(len(item.reasons) for item in items) <= 5
    assert not records.hold(Fact("chess2", "taken_soon_after", "french1", 9), standing)


def test_the_cited_resource_is_the_one_that_matters_and_not_merely_the_last(school):
    standing = school._standing(history=["geology1", "chess1", "chess2", "french1"])
    items = listed(standing)
    rank, item = next((rank, item) for rank, item in enumerate(items, 1) if item.resource == "geology2")
    assert {reason.resource for reason in item.reasons} - {None} == {"geology1"}
    assert rank_without(standing, "geology2", frozenset(["geology1"])) > rank + 3


@pytest.mark.parametrize(
    ("event", "words"),
    [
        ({"action": "view"}, "“Chess Ac”."),
        ({"action": "watch", "progress": 0.5}, "“Chess Ac”, which you started."),
        ({"action": "complete"}, "“Chess Ac”, which you just finished."),
        ({"action": "complete", "time": 1.7e9}, "“Chess Ac”, which you finished."),
    ],
)
def test_only_what_is_finished_is_called_so(school, event, words):
    school.record("ann", "chess1", **event)
    assert school.recommend("ann")[0].reasons[0].text.endswith(words)


def test_a_course_whose_lessons_were_only_opened_is_not_called_finished(school):
    for number in range(1, 6):
        school.record("ann", f"algebra{number}", "view")
    said = reasons(school.recommend("ann", kind="course"))
    assert "algebra" in {reason.resource for reason in said}
    assert not any("finished" in reason.text for reason in said)


@pytest.mark.parametrize(
    ("start", "page", "language", "place"),
    [(200.4, 0, "en", "(at 3:20)"), (3725, 0, "zh", "（见 1:02:05）"), (np.nan, 7, "en", "(on page 7)")],
)
def test_an_unlocked_concept_is_named_with_its_place(school_of, start, page, language, place):
    school = school_of(
        resources=[ALPHA, BETA, *videos(3)],
        concepts=[("K1", "Limits", None, ()), ("K2", "Derivatives", None, ())],
        links=[Link("a", "teaches", "K1"), Link("b", "teaches", "K2"), Link("K1", "prerequisite_of", "K2")],
    )
    standing = school._standing(history="a")
    ties = standing.curriculum.teaches
    ties = replace(ties, start=np.full(len(ties), start), page=np.full(len(ties), page))
    placed = replace(standing.curriculum, teaches=ties)
    said = reasons_for(replace(standing, load_curriculum=lambda: placed), "b", language)
    reason = next(reason for reason in said if reason.group == "prerequisites")
    assert all(words in reason.text for words in ("“Limits”", "“Derivatives”", "“Alpha”", place))
    assert reason.facts[0] == Fact("b", "teaches", "K2", start=None if page else start, page=page or None)
    assert Fact("K1", "prerequisite_of", "K2") in reason.facts


def test_what_nearly_everything_shares_is_not_cited(school_of):
    resources = [one._replace(tags=("lecture",)) for one in (ALPHA, BETA, *videos(7))]
    links = [
        Link(one.id, relation, end) for one in resources[:-1] for relation, end in (("teaches", "K"), ("by", "Li"))
    ]
    school = school_of(resources=resources, concepts=[("K", "Studying", None, ())], links=links)
    items = school.recommend(history="a")
    assert items[0].shapley.values["links"] > 0
    assert not {"K", "Li", "lecture"} & {fact.object for fact in facts(items)}


def test_a_concept_that_only_a_hidden_resource_teaches_is_not_named(school_of):
    school = school_of(
        resources=[ALPHA, BETA, *videos(3)],
        concepts=[("K1", "Secrets", None, ())],
        links=[Link("a", "teaches", "K1"), Link("K1", "prerequisite_of", "b")],
    )
    school.record("ann", "a", "complete")
    assert "Secrets" in str(school.recommend("ann").to_dict())
    school.hide("a")
    said = str(school.recommend("ann").to_dict())
    assert not any(word in said for word in ("Secrets", "K1", "Alpha", "'a'"))


def test_wording_rotates_but_a_request_keeps_its_answer(school):
    def templates():
        return [{r.group: r.template for r in item.reasons} for item in school.recommend("ann", 2)]

    school.record("ann", "chess1")
    first, second = templates()
    assert first["order"] != second["order"]
    backwards = [item.reasons for item in reversed(school.recommend("ann", 9))][::-1]
    assert backwards[:2] == [item.reasons for item in school.recommend("ann", 2)]
    school.record("ann", "chess2")
    assert templates()[0]["order"] != first["order"]


def test_every_wording_of_a_claim_has_the_same_slots_in_both_languages():
    assert TEMPLATES["en"].keys() == TEMPLATES["zh"].keys()
    for claim in TEMPLATES["en"]:
        wordings = TEMPLATES["en"][claim] + TEMPLATES["zh"][claim]
        assert len({frozenset(name for _, name, *_ in Formatter().parse(one) if name) for one in wordings}) == 1, claim


def test_chinese_states_the_same_facts_and_another_language_is_refused(school):
    english, chinese = (school.recommend("learner-1", language=language) for language in ("en", "zh-CN"))
    assert facts(english) == facts(chinese)
    assert all(reason.text.endswith("。") for reason in reasons(chinese))
    with pytest.raises(StudypathError, match="language 'fr'"):
        school.recommend("learner-1", language="fr")


def test_a_title_with_braces_stays_text(school):
    school.edit("chess1", title="{count} {0}")
    assert "“{count} {0}”" in school.recommend(history="chess1")[0].reasons[0].text


def test_one_resource_is_explained_as_in_the_list(school):
    standing = school._standing(history="chess1")
    item = listed(standing)[0]
    assert [r.facts for r in reasons_for(standing, item.resource)] == [r.facts for r in item.reasons]
    assert reasons_for(standing, "chess1") == []
    school.hide("chess2")
    with pytest.raises(StudypathError, match="no resource"):
        reasons_for(school._standing(history="chess1"), "chess2")


def test_goals_wishes_and_readiness_each_get_their_own_sentence(school_of):
    school = school_of(
        resources=videos(6),
        concepts=[(f"K{n}", name, None, ()) for n, name in enumerate(["Limits", "Derivatives", "Poetry", "Chords"])],
        links=[*(Link(f"v{n}", "teaches", f"K{n}") for n in range(4)), Link("K0", "prerequisite_of", "K1")],
    )
    school.record("ann", "v0", "complete")
    standing = school._standing("ann")
    said = [Statement("ann", GOAL, "K2", standing.now), Statement("ann", LIKES, "K3", standing.now)]
    scorers = {scorer.name: scorer.from_catalogue(standing.catalogue) for scorer in (GoalScorer, ReadinessScorer)}
    blend = standing.recommender.main.blend
    blend = replace(blend, scorers=blend.scorers | scorers, weights=dict.fromkeys(scorers, 1.0))
    items = listed(with_stages(replace(standing, statements=said), blend=blend), 3)
    assert [item.shapley.total for item in items] == pytest.approx([item.score for item in items], rel=1e-4)
    goal, wish, ready = (item.reasons[0] for item in items)
    assert (goal.facts, "“Poetry”" in goal.text) == ((Fact("v2", "leads_to_goal", "K2"),), True)
    assert wish.facts == (Fact("v3", "teaches", "K3"), Fact("K3", "wanted"))
    assert (ready.cause, ready.resource) == ("readiness", "v0")
    assert Fact("K0", "prerequisite_of", "K1") in ready.facts


def test_reasons_can_be_read_after_the_workspace_is_closed(school_of):
    links = [Link("a", "teaches", "K1"), Link("b", "teaches", "K2"), Link("K1", "prerequisite_of", "K2")]
    concepts = [("K1", "Limits", None, ()), ("K2", "Derivatives", None, ())]
    folder = school_of(resources=[ALPHA, BETA, *videos(3)], concepts=concepts, links=links).folder
    with Workspace(folder) as school:
        late = school.recommend(history="a")
    with Workspace(folder) as school:
        assert late.to_dict() == school.recommend(history="a").to_dict()
    assert Fact("K1", "prerequisite_of", "K2") in facts(late)
