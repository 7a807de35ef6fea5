import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from studypath import Workspace
from studypath.advisor.learned import ADVISOR, STORED_CLASSES, Learned
from studypath.advisor.paper.circles import Circles
from studypath.advisor.paper.network import ON_BELIEF, STATE_WIDTH, Design
from studypath.advisor.paper.questions import pruned, walked, weighted_entropies
from studypath.advisor.planning import planned
from studypath.advisor.rules import offering_only
from studypath.advisor.training import held_out_of, rehearsal_of, train_advisor, trainer
from studypath.data.dataset import Dataset
from studypath.data.packing import pack, unpack
from studypath.data.sparse import Sparse
from studypath.progress import silent
from tests.advisor.colleges import advise, binary_college
from tests.schools import dataset_of

torch = pytest.importorskip("torch", reason="the neural extra is not installed")


@pytest.fixture(scope="module")
def material(college_folder):
    with Workspace(college_folder) as college:
        return Dataset.from_tables(college._store.snapshot().tables), college._standing().curriculum


@pytest.fixture(scope="module")
def rehearsal(material):
    return rehearsal_of(*material, held_out_of(material[0]), silent)


@pytest.fixture(scope="module")
def network(rehearsal):
    return trainer(rehearsal, silent)(ON_BELIEF, silent)


def test_no_wish_is_in_the_training_histories(material):
    held_out = held_out_of(material[0])
    before = held_out.before
    assert len(before) == 60 and (before.lengths == 2).all()
    assert (held_out.wanted == (before.last + 4) % 64).all()
    assert held_out.training.lengths.sum() == material[0].histories.lengths.sum() - 60


def test_embeddings_learn_concepts_and_next_courses(rehearsal, network):
    embeddings, index = network.embeddings, rehearsal.stock.traits.curriculum.index
    lift = embeddings.scores(embeddings.newcomer, (index["bit3"],)) - embeddings.scores(embeddings.newcomer, ())
    teaches = np.arange(64) >> 3 & 1 == 1
    assert (lift[teaches, None] > lift[~teaches]).mean() > 0.8
    scores = [embeddings.scores(embeddings.learners(case.history)[0], ()) for case in rehearsal.known]
    assert np.median([(row > row[case.wanted]).sum() for row, case in zip(scores, rehearsal.known, strict=True)]) < 12


def test_pruning_keeps_what_similar_learners_prefer(rehearsal, network):
    dialogue, circles = rehearsal.start(rehearsal.known[0]), network.circles
    learner, latest = network.embeddings.learners(dialogue.history)[0], dialogue.accepted[-1]
    reached = walked(dialogue, circles)
    assert not reached[latest] and reached.sum() == 8 and circles.sizes.min() >= 5
    kept = pruned(reached, latest, learner, network.embeddings, circles)
    assert kept.any() and not (kept & ~reached).any()
    without_bit0 = circles.preferred.where(circles.preferred.columns != dialogue.traits.curriculum.index["bit0"])
    narrowed = pruned(reached, latest, learner, network.embeddings, replace(circles, preferred=without_bit0))
    assert not narrowed[dialogue.traits.curriculum.index["bit0"]]


def test_rare_concepts_survive_pruning_only_on_the_belief(rehearsal, network, monkeypatch):
    monkeypatch.setattr("studypath.advisor.paper.network.RARE", 32)
    dialogue = rehearsal.start(rehearsal.newcomers[0])
    index = dialogue.traits.curriculum.index
    preferred = Sparse.from_entries([0, 0], [dialogue.accepted[0], index["bit0"]], 1, (1, len(index)))
    network = replace(network, circles=Circles(network.circles.vectors[:1], np.array([20]), preferred))
    dialogue = replace(dialogue, belief=dialogue.belief.wished(index["bit0"]))
    assert replace(network, design=Design()).options(dialogue).question == index["bit0"]
    assert network.options(dialogue).question != index["bit0"]


def test_entropy_peaks_at_an_even_split(start):
    index, even = start.traits.curriculum.index, np.ones(64)
    assert weighted_entropies(start.traits, even)[[index["bit0"], index["basics"]]] == pytest.approx([1, 0])
    even[1::2] = 3
    assert weighted_entropies(start.traits, even)[index["bit0"]] == pytest.approx(0.8113, abs=1e-4)


@pytest.mark.parametrize("residual", [True, False])
def test_numpy_serves_what_pytorch_trains(network, residual):
    from studypath.advisor.paper.qlearning import QNetwork
    from studypath.models.neural.base import weights_of

    module, states = QNetwork(residual), np.random.default_rng(0).normal(size=(5, STATE_WIDTH)).astype(np.float32)
    served = replace(network, design=Design(residual=residual), weights=weights_of(module))
    assert served.values(states) == pytest.approx(module(torch.from_numpy(states)).detach().numpy(), abs=1e-5)


def test_the_network_learns_to_ask(rehearsal, network):
    learned, offering = (rehearsal.turns(policy, rehearsal.newcomers, 0).mean() for policy in (network, offering_only))
    assert learned < offering - 2


def test_a_stored_network_serves_until_the_concepts_change(material, rehearsal, network):
    curriculum = material[1]
    arrays, layout = pack({ADVISOR: Learned({}, network, curriculum.concepts)})
    stored = unpack(arrays, layout, STORED_CLASSES)[ADVISOR]
    turns = [rehearsal.turns(policy, rehearsal.known, 0.1).tolist() for policy in (network, stored.policy(curriculum))]
    assert stored.policy(curriculum) is stored.network and turns[0] == turns[1]
    assert stored.policy(replace(curriculum, concepts=curriculum.concepts[::-1])) is planned


def test_conversations_follow_the_network_that_a_model_holds(college, material, network):
    arrays, manifest = college._store.open_model(college._store.head().model)
    always_offering = replace(network, weights=network.weights | {"last.bias": np.array([-99, 99], np.float32)})
    added, layout = pack(Learned({}, always_offering, material[1].concepts))
    layout = json.loads(re.sub(r'"(array|list)": "', r'"\1": "advisor', json.dumps(layout)))
    arrays = dict(arrays) | {f"advisor{name}": array for name, array in added.items()}
    assert advise(college).turn.concept
    college._store.publish_model(arrays, manifest | {"companions": manifest["companions"] | {ADVISOR: layout}})
    talk = advise(college, concepts=["bit1"])
    assert talk.turn.resources and talk.reply("no").resources


def test_serving_needs_no_pytorch():
    check = "import sys, studypath.serving.advising; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_better_policy_is_kept(material):
    learned = train_advisor(*material)
    assert (learned.network is not None) == (learned.turns["network"] < learned.turns["planning"])
    assert 1 < learned.turns["planning"] < 6
    assert train_advisor(dataset_of(**binary_college(learners=5)), material[1]) is None
