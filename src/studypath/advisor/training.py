"""Trains the paper's policy, and keeps it if it beats planning on validation."""

import time
from collections.abc import Callable

import numpy as np

from studypath.advisor.dialogue import Policy
from studypath.advisor.learned import Learned
from studypath.advisor.paper.circles import Circles
from studypath.advisor.paper.network import ON_BELIEF, Design, NetworkPolicy
from studypath.advisor.planning import planned
from studypath.advisor.rehearsal import Rehearsal
from studypath.advisor.simulation import MOST_TURNS, HeldOut, Uses
from studypath.advisor.stock import COURSES, Stock
from studypath.data.curriculum import Curriculum
from studypath.data.dataset import Dataset
from studypath.engine.eligibility import Eligibility
from studypath.engine.training import train
from studypath.models.neural.base import require_torch
from studypath.progress import Progress, part_of, silent

FEWEST_LEARNERS = 20
"""With fewer held-out learners to measure it on, no network is trained."""
_CONVERSATIONS_PER_CASE, _MOST_CONVERSATIONS = 10, 4000
_VALIDATION_ERROR_RATES = 0.0, 0.1


def train_advisor(dataset: Dataset, curriculum: Curriculum, progress: Progress = silent) -> Learned | None:
    """The companion to store as `ADVISOR`, or None where there is too little activity to learn from."""
    require_torch("The advisor's network")
    held_out = held_out_of(dataset)
    if len(held_out.wanted) < 2 * FEWEST_LEARNERS or not len(curriculum.teaches):
        return None
    rehearsal = rehearsal_of(dataset, curriculum, held_out, part_of(progress, 0, 0.3))
    if len(rehearsal.known) < FEWEST_LEARNERS:
        return None
    network = trainer(rehearsal, part_of(progress, 0.3, 0.4))(ON_BELIEF, part_of(progress, 0.4, 0.85))
    progress("Comparing the advisor's policies", 0.85)
    turns = {"planning": _mean_turns(rehearsal, planned), "network": _mean_turns(rehearsal, network)}
    if turns["network"] < turns["planning"]:
        return Learned(turns, network, curriculum.concepts)
    return Learned(turns, None, [])


def held_out_of(dataset: Dataset) -> HeldOut:
    catalogue = dataset.catalogue
    offered = catalogue.courses if _kinds(dataset) else ~catalogue.of_kinds(["module"])
    return HeldOut.of(dataset.histories, catalogue, offered, np.random.default_rng(0))


def rehearsal_of(dataset: Dataset, curriculum: Curriculum, held_out: HeldOut, progress: Progress) -> Rehearsal:
    """It trains an engine of its own, since the one that is served has seen every wish."""
    recommender = train(dataset.with_histories(held_out.training), None, progress)
    return Rehearsal(Stock.of(recommender, curriculum, _kinds(dataset), time.time()), held_out)


def trainer(rehearsal: Rehearsal, progress: Progress) -> Callable[[Design, Progress], NetworkPolicy]:
    """Fits what all designs share, and gives the function that trains the network of one."""
    from studypath.advisor.paper.factorisation import factorised
    from studypath.advisor.paper.qlearning import with_network

    histories, stock = rehearsal.histories, rehearsal.stock
    uses = Uses.of(histories, stock.recommender.catalogue, stock.wanted, np.arange(len(histories))).positive(histories)
    embeddings = factorised(histories, uses, stock.traits, progress)
    circles = Circles.of(histories, uses, stock.traits.taught, embeddings)
    conversations = min(_CONVERSATIONS_PER_CASE * len(rehearsal.practice), _MOST_CONVERSATIONS)

    def trained(design: Design, progress: Progress) -> NetworkPolicy:
        return with_network(NetworkPolicy(design, embeddings, circles, {}), rehearsal, conversations, progress)

    return trained


def _kinds(dataset: Dataset) -> tuple[str, ...]:
    has_courses = (dataset.catalogue.courses & Eligibility(dataset.catalogue).released(time.time())).any()
    return COURSES if has_courses else ()


def _mean_turns(rehearsal: Rehearsal, policy: Policy) -> float:
    """Known learners and newcomers count alike, and so do careful and hasty ones."""
    runs = ((cases, rate) for cases in (rehearsal.known, rehearsal.newcomers) for rate in _VALIDATION_ERROR_RATES)
    return float(np.mean([rehearsal.turns(policy, *run).clip(max=MOST_TURNS).mean() for run in runs]))
