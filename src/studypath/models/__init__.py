"""The scorers, one to a module."""

from collections.abc import Mapping
from typing import Any

from studypath.errors import StudypathError
from studypath.models.base import Edits, Scorer
from studypath.models.ease import EaseScorer
from studypath.models.goal import GoalScorer
from studypath.models.graph import GraphScorer
from studypath.models.linear import LinearScorer
from studypath.models.listing import ListingScorer
from studypath.models.neighbours import NeighbourScorer
from studypath.models.neural.base import NeuralScorer
from studypath.models.neural.decay import DecayScorer
from studypath.models.neural.gemrec import GemrecScorer
from studypath.models.neural.kgcn import KgcnScorer
from studypath.models.neural.settings import split_model
from studypath.models.neural.updsr import UpdsrScorer
from studypath.models.pairs import PairScorer
from studypath.models.popularity import PopularityScorer
from studypath.models.prerequisites import PrerequisiteScorer
from studypath.models.readiness import ReadinessScorer
from studypath.models.starts import StartScorer
from studypath.models.syllabus import SyllabusScorer
from studypath.models.text import TextScorer
from studypath.models.transitions import TransitionScorer
from studypath.models.trend import TrendScorer

__all__ = ["NEURAL_SCORERS", "SCORERS", "Edits", "Scorer", "model_choice", "scorer_named"]

SCORERS: dict[str, type[Scorer]] = {
    scorer.name: scorer
    for scorer in (
        LinearScorer,
        EaseScorer,
        NeighbourScorer,
        TransitionScorer,
        PairScorer,
        PopularityScorer,
        TrendScorer,
        StartScorer,
        TextScorer,
        GraphScorer,
        PrerequisiteScorer,
        SyllabusScorer,
        ListingScorer,
        ReadinessScorer,
        GoalScorer,
    )
}
"""The scorers that every build fits."""

NEURAL_SCORERS: dict[str, type[NeuralScorer]] = {
    scorer.name: scorer for scorer in (UpdsrScorer, KgcnScorer, DecayScorer, GemrecScorer)
}


def scorer_named(model: str) -> type[Scorer]:
    return model_choice(model)[0]


def model_choice(model: str, settings: Mapping[str, Any] | None = None) -> tuple[type[Scorer], dict[str, Any]]:
    """The scorer that `NAME[:SETTING=VALUE,...]` names, and its checked settings. Those in `settings` prevail."""
    name, typed = split_model(model)
    given, known = {**typed, **(settings or {})}, {**SCORERS, **NEURAL_SCORERS}
    if name not in known:
        raise StudypathError(f"There is no model named {name!r}. The models are: {', '.join(known)}.")
    if name in NEURAL_SCORERS:
        checked = NEURAL_SCORERS[name].check_settings(given) if given else None
        return known[name], {setting: getattr(checked, setting) for setting in given}
    if given:
        raise StudypathError(f"The model {name} takes no settings. Those that do are: {', '.join(NEURAL_SCORERS)}.")
    return known[name], {}
