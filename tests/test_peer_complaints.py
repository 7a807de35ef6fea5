"""Faults that users have reported in other recommenders, each named after its report.

Those about importing and metrics are in `tests/ingest` and `tests/measure`.
"""

import random

from polars.testing import assert_frame_equal

from studypath.data.packing import pack
from studypath.data.records import Link, Resource
from studypath.engine.lists import list_table
from studypath.engine.query import Query
from studypath.serving import publishing
from tests.schools import CATALOGUE, dataset_of, ids, lessons, taking, videos, walks


def test_gorse_833_a_completed_item_leaves_every_list_at_once(school_of):
    school = school_of(build=False, **CATALOGUE, events=walks(30))
    for learner in ("before the build", "after it"):
        top = school.recommend(learner)[0].resource
        school.record(learner, top, "complete")
        again = school.recommend(learner, 99)
        assert top not in ids(again) + ids(again.to_continue)
        school.build()


def test_gorse_802_an_event_between_pages_causes_no_repeats(school):
    only = [lesson for subject in ("algebra", "biology", "chess", "drawing", "french") for lesson in lessons(subject)]
    first = school.recommend("ann", only=only)
    school.record("ann", first[-1].resource, "complete")
    second = school.recommend("ann", only=only, cursor=first.cursor)
    third = school.recommend("ann", only=only, cursor=second.cursor)
    assert (len(first), len(second), third.cursor) == (10, 10, None)
    assert sorted(ids(first + second + third)) == only


def test_gorse_764_hidden_and_expired_items_leave_warm_lists_which_stay_full(school):
    def answers():
        return school.recommend(history="chess1"), school.similar("chess1")

    assert all({"chess2", "chess3"} <= {*ids(items)} for items in answers())
    school.hide("chess2")
    school.edit("chess3", closes=1)
    for items in answers():
        assert len(items) == 10
        assert not any(name in str(items.to_dict()) for name in ("chess2", "chess3", "Chess Bc", "Chess Cc"))
    assert not {"chess2", "chess3"} & {*school.recommend_all()["resource"]}


def test_gorse_1223_a_list_before_the_first_build_names_its_fallback_and_why(school_of):
    items = school_of(build=False, resources=videos(3), events=taking("v2")).recommend("bob")
    assert items[0].resource == "v2"
    assert items.fallback.startswith("popularity, because no model has been built")


def test_gorse_325_five_courses_and_no_events_serve_a_newcomer_who_wants_sql(school_of):
    titles = ["Drawing", "French", "Chess", "Queries in SQL", "Algebra"]
    school = school_of(resources=[Resource(title, "course", title) for title in titles])
    school.record("ann", query="SQL")
    assert school.recommend("ann")[0].resource == "Queries in SQL"


def test_gorse_1345_an_exclusion_lasts_for_one_request(school):
    before = ids(school.recommend("learner-1"))
    assert ids(school.recommend("learner-1", 8, exclude=before[:2])) == before[2:]
    assert ids(school.recommend("learner-1")) == before


def test_recbole_1314_a_learner_unseen_in_training_gets_a_personal_list(school):
    for subject in ("chess", "french"):
        assert school.recommend("unseen", history=lessons(subject)[:2])[0].resource == f"{subject}3"


def test_recbole_2215_a_saved_model_ranks_as_it_did_before_saving(school, monkeypatch):
    trained = []
    monkeypatch.setattr(publishing, "pack", lambda parts, prefix: trained.append(parts["recommender"]) or pack(parts))
    school.build()
    dataset = dataset_of(**CATALOGUE, events=walks())
    in_memory = list_table(trained[0], dataset.activity.learners, dataset.histories, Query(), now=0)
    assert_frame_equal(school.recommend_all(), in_memory)


def test_recbole_1952_unlinked_items_and_links_to_unknown_entities_are_fine(school_of):
    school = school_of(resources=videos(3), links=[Link("v0", "related_to", "v1"), Link("v1", "made_by", "nobody")])
    assert sorted(ids(school.recommend("ann"))) == ["v0", "v1", "v2"]


def test_rectools_119_an_unknown_learner_gets_a_list_that_is_marked_cold(school):
    school.build("popularity")
    lists = [school.recommend(learner) for learner in ("learner-1", "unknown")]
    assert [(len(items), items.cold) for items in lists] == [(10, False), (10, True)]


def test_lenskit_46_fifty_repeats_count_as_one_learner(school_of):
    events = taking(*["v0", "v3"] * 50) + taking("v1", learner="bob") + taking("v1", learner="cy")
    school = school_of(resources=videos(4), events=events)
    assert school.similar("v0")[0].resource == "v3"
    school.build("popularity")
    assert school.recommend("newcomer")[0].resource == "v1"


def test_implicit_736_a_filtered_list_has_exactly_the_right_length(school_of):
    school = school_of(resources=videos(10), events=taking("v0", "v1"))
    assert len({*ids(school.recommend("bob", 5, exclude=["v0", "v1"]))} - {"v0", "v1"}) == 5
    assert sorted(ids(school.recommend("ann", 5, only=["v0", "v8", "v9"]))) == ["v8", "v9"]


def test_implicit_202_scores_are_chances_and_reasons_cite_real_events(school):
    taken = {event.resource for event in walks() if event.learner == "learner-1"}
    items = school.recommend("learner-1", 99)
    assert 0.99 < sum(item.score for item in items) < 1.01
    assert all(item.score >= 0 and item.reasons for item in items)
    assert set() < {reason.resource for item in items for reason in item.reasons} - {None} <= taken


def test_lightfm_551_a_shuffled_graph_does_not_lower_accuracy(school_of):
    resources = [Resource(resource.id, resource.kind) for resource in CATALOGUE["resources"]]
    true = [link for link in CATALOGUE["links"] if link.relation == "teaches"]
    targets = random.Random(0).sample([link.target for link in true], len(true))
    shuffled = [link._replace(target=target) for link, target in zip(true, targets, strict=True)]

    def ndcg(**graph):
        school = school_of(build=False, resources=resources, events=walks(), **graph)
        results = school.evaluate(split="last").results
        assert results["engine"]["ndcg"].value > results["popularity"]["ndcg"].value
        return results["engine"]["ndcg"].value

    assert min(ndcg(links=true), ndcg(links=shuffled)) > ndcg() - 0.03


def test_alura_201_a_course_at_ninety_percent_is_to_continue_and_not_new(school):
    for lesson, progress in zip(lessons("chess"), [1, 1, 1, 1, 0.5], strict=True):
        school.record("ann", lesson, "watch", progress=progress)
    items = school.recommend("ann", kind="course")
    assert [(entry.resource, entry.progress) for entry in items.to_continue] == [("chess", 0.9)]
    assert "chess" not in ids(items)


def test_iomad_928_the_most_popular_course_is_never_shown_if_invisible(school_of):
    courses = [Resource("hit", "course", visible=False), Resource("other", "course")]
    school = school_of(build=False, resources=courses, events=taking("hit"))
    assert ids(school.recommend("bob")) == ["other"]
    school.build()
    assert ids(school.recommend("bob")) == ids(school.recommend("bob", only=["hit", "other"])) == ["other"]
