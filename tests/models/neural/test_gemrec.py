"""What the contract suite leaves: the graphs, the edit-distance loss, the modalities, ablations and clicks."""

import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from studypath.data.clicks import Clicks, Pairs
from studypath.data.records import Event, Resource
from studypath.data.segments import SCREEN, SPEECH, Segment, with_text
from studypath.errors import StudypathError
from studypath.measure.clicks import auc
from studypath.models.neural.gemrec import GemrecScorer
from studypath.models.neural.gemrec.graphs import Atlas, edit_distances
from studypath.models.neural.gemrec.settings import Settings
from studypath.models.neural.gemrec.views import views_of
from studypath.models.neural.learning import tensor
from tests.schools import CATALOGUE, SUBJECTS, dataset_of, histories_of, lessons, videos, walks


def with_lectures(dataset, segments):
    resources = [with_text(resource, segments.get(resource.id, ())) for resource in dataset.resources]
    return replace(dataset, resources=resources, segments=segments)


LECTURES = {
    lesson: [Segment(SCREEN, f"{subject} slide"), Segment(SPEECH, f"today {subject}")]
    for subject in SUBJECTS
    for lesson in lessons(subject)[1:]
}
DATASET = with_lectures(dataset_of(**CATALOGUE, events=walks(60)), LECTURES)
ATLAS, NODES = Atlas.of(DATASET.catalogue, 8, ordered=True)
IDS = st.sampled_from(DATASET.catalogue.ids)


@cache
def fitted(**chosen):
    return GemrecScorer.fit_with(DATASET, {**GemrecScorer.quick, "epochs": 1, **chosen})


def learner(*route, **details):
    return ATLAS.of_learners(histories_of(DATASET.catalogue, route), Settings(), **details)


def parts(graphs):
    """The first graph's nodes and links, by name."""
    names = [DATASET.catalogue.graph.nodes[NODES[node]] if node >= 0 else None for node in graphs.nodes[0]]
    return set(names) - {None}, {frozenset((names[a], names[b])) for a, b in np.argwhere(graphs.links[0])}


def test_a_learners_graph_has_their_resources_and_concepts_linked_by_structure_and_order():
    nodes, links = parts(learner("chess1", "french5"))
    assert nodes == {"chess1", "chess2", "chess", "idea of chess", "french5", "french4", "french", "idea of french"}
    assert {frozenset(("chess1", "french5")), frozenset(("chess2", "idea of chess"))} <= links
    assert frozenset(("chess1", "idea of french")) not in links


def test_a_courses_graph_has_what_its_lessons_teach():
    graphs = ATLAS.of_resources(DATASET.catalogue.numbers(["chess"]), Settings())
    assert parts(graphs) == ({"chess", "idea of chess"}, {frozenset(("chess", "idea of chess"))})


@settings(max_examples=30)
@given(st.lists(IDS, max_size=12), IDS)
def test_the_edit_distance_is_the_symmetric_difference(route, resource):
    ours, theirs = learner(*route), ATLAS.of_resources(DATASET.catalogue.numbers([resource]), Settings())
    expected = sum(len(one ^ other) for one, other in zip(parts(ours), parts(theirs), strict=True))
    assert edit_distances(ours, theirs) == edit_distances(theirs, ours) == expected


def test_the_edit_distance_loss_brings_the_vectors_distances_near_the_exact_ones():
    def error(scorer):
        chosen, resources = Settings(**scorer.settings), DATASET.histories.steps.resource[:60]
        graphs = scorer.atlas.of_learners(DATASET.histories, chosen), scorer.atlas.of_resources(resources, chosen)
        ours, theirs = scorer.network.encode(lambda nodes: tensor(scorer.node_vectors[nodes], scorer.network), *graphs)
        exact = edit_distances(*graphs) / graphs[0].nodes.shape[1]
        return np.mean(((ours - theirs).norm(dim=1).cpu().numpy() - exact) ** 2)

    assert error(fitted(epochs=15)) < 0.75 * error(fitted(epochs=15, distance_weight=0))


def test_each_modality_has_its_own_terms_and_stressed_speech_counts_more():
    said = [Segment(SPEECH, "alpha", emphasis=1.0), Segment(SPEECH, "beta", emphasis=0.0)]
    resources = [Resource("v0", title="gamma"), Resource("v1", title="gamma"), *videos(4)[2:]]
    shown = [Segment(SCREEN, "delta")]
    dataset = with_lectures(dataset_of(resources=resources), {"v1": said, "v2": said + shown, "v3": shown})
    text, video, audio = views_of(dataset, dataset.catalogue.nodes)
    assert [view.lengths.tolist() for view in (text, video, audio)] == [[1, 1, 0, 0], [0, 0, 1, 1], [0, 2, 2, 0]]
    assert audio.row(1)[0] > 2 * audio.row(1)[1]


@pytest.mark.parametrize("change", [*GemrecScorer.ablations.values(), {"score": "distance"}, {"loss": "bpr"}], ids=str)
def test_each_part_can_be_turned_off_and_that_changes_the_scores(change):
    scores = fitted(**change).scores(DATASET.histories)
    assert np.isfinite(scores).all()
    assert np.abs(scores - fitted().scores(DATASET.histories)).max() > 1e-6


def test_a_left_out_click_leaves_no_trace():
    clicks = replace(ATLAS, ordered=False)
    full, short = (histories_of(DATASET.catalogue, ["chess1", *more, "french2"]) for more in (["algebra3"], []))
    without = clicks.of_learners(full, Settings(), DATASET.catalogue.numbers(["algebra3"]))
    expected = clicks.of_learners(short, Settings())
    assert_array_equal(without.nodes, expected.nodes)
    assert np.allclose(without.mastery, expected.mastery)


def test_it_learns_clicks():
    random, events, rows = np.random.default_rng(0), [], []
    for row in range(120):
        own, other = (random.permutation(lessons(subject)) for subject in random.choice(SUBJECTS, 2, replace=False))
        events += [Event(str(row), lesson) for lesson in own[:4]]
        rows += [
            (row, DATASET.catalogue.index[name], name in own) for pair in zip(own, other, strict=True) for name in pair
        ]
    dataset, table = dataset_of(**CATALOGUE, events=events), np.array(rows).reshape(120, 10, 3)

    def pairs(part):
        history, resource, clicked = part.reshape(-1, 3).T
        return Pairs(history, resource, clicked > 0)

    clicks, test = Clicks(pairs(table[:, :8]), pairs(table[:40, 8:])), pairs(table[40:, 8:])
    scorer = GemrecScorer.fit_with(dataset, {**GemrecScorer.quick, "batch": 128}, clicks=clicks)
    assert auc(scorer.logits_at(dataset.histories.take(test.history), test.resource[:, None])[:, 0], test.clicked) > 0.9


def test_the_width_must_suit_the_heads():
    with pytest.raises(StudypathError, match="multiple of 8"):
        GemrecScorer.check_settings({"width": 20})


def test_it_imports_without_pytorch():
    modules = "studypath.models.neural.gemrec, studypath.learner.matching.courses"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
