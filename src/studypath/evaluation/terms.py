"""The names in an evaluation, and the words in which people read them."""

from typing import NamedTuple

ENGINE, THOROUGH_ENGINE = "engine", "engine:effort=high"

FEW_LEARNERS = 30
"""With fewer test learners than this, intervals are too rough to declare a winner."""

LONGEST_SHORT_HISTORY = 4


class Term(NamedTuple):
    label: str
    meaning: str


BASELINES = {
    "popularity": Term("Popularity", "What the most learners have used."),
    "neighbours": Term("Item neighbours", "What is used by the same learners as the resources in the history."),
    "syllabus": Term("Next in syllabus", "What follows the latest resources in their course."),
}

METRICS = {
    "ndcg": Term("NDCG", "How near the top the answers stand, from 0 (not listed) to 1 (all at the top)."),
    "hit_rate": Term("Hit rate", "The share of learners whose list holds at least one answer."),
    "precision": Term("Precision", "The share of a list's places that hold an answer."),
    "recall": Term("Recall", "The share of a learner's answers that their list holds."),
    "mrr": Term("MRR", "One over the rank of the first answer, or 0 if the list holds none."),
    "map": Term("MAP", "The precision at each listed answer, summed and divided by the most that a list could hold."),
    "coverage": Term("Coverage", "The share of eligible resources that are in any list."),
    "diversity": Term("Diversity", "How unlike a list's resources are in their learners and their text, from 0 to 1."),
    "novelty": Term("Novelty", "How little used a list's resources are, in bits. One more bit is half the learners."),
}

CLICK_METRICS = {
    "auc": Term("AUC", "The chance that a click outscores a non-click, over all test rows. Guessing gives 0.5."),
    "f1": Term("F1", "The harmonic mean of precision and recall, when a chance above one half counts as a yes."),
    "learner_auc": Term(
        "AUC per learner", "The mean AUC among each learner's own rows, which the split cannot inflate."
    ),
}

SLICES = {
    "all": Term("All learners", "Every test learner."),
    "long_histories": Term("Long histories", f"Learners who had used {LONGEST_SHORT_HISTORY + 1} or more resources."),
    "short_histories": Term("Short histories", f"Learners who had used 1 to {LONGEST_SHORT_HISTORY} resources."),
    "newcomers": Term("Newcomers", "Learners who had used nothing yet."),
    "new_resources": Term("New resources", "Only the answers that nobody had used yet."),
}

REASONS = {
    "staff": "Used by staff",
    "disliked": "Dismissed, left or rated low",
    "repeat": "Not new to the learner",
    "unknown": "Not in the catalogue",
    "unavailable": "Hidden, or not open",
    "filtered": "Outside the kinds or resources being ranked",
    "members_only": "In a course that the learner had not joined",
}
"""Why a held-out resource is no answer."""


_ENGINES = {ENGINE: "Engine", THOROUGH_ENGINE: "Engine at high effort"}


def label_of(model: str) -> str:
    return BASELINES[model].label if model in BASELINES else _ENGINES.get(model, model)


def subject_of(model: str) -> str:
    """To begin a sentence."""
    return f"The {_ENGINES[model].lower()}" if model in _ENGINES else f"The {model} model"


def p_value_text(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
