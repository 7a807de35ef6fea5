"""The log-odds that one concept is a prerequisite of another, where a catalogue has no labels."""

from collections.abc import Mapping

import numpy as np

from studypath.data.arrays import Floats

BIAS = -3.0
WEIGHTS = {
    "alike": 0.63,
    "breadth": 0.69,
    "section_share": 1.08,
    "section_share_back": 0.16,
    "paragraph_share": 0.39,
    "reference": 0.75,
    "reference_back": -0.35,
    "loose_reference": 0.71,
    "shared_words": 0.6,
    "shorter_name": 0.71,
    "commoner_words": 0.71,
    "other_course": -0.86,
    "everyday_word": -0.82,
    "long_lesson": -0.55,
    "long_and_general": -0.65,
    "long_and_alike": 1.15,
    "required": 2.06,
    "resource_order": 0.63,
    "resource_order_tie": -0.04,
    "sequence": 0.52,
    "sequence_tie": 0.16,
    "introduced_first": 1.03,
    "introduced_lead": 0.86,
    "taught_near": 0.74,
    "needed": 3.02,
    "used": 0.84,
    "defining": 1.6,
    "in_name": 0.84,
    "kind": 0.98,
    "peer": -0.79,
}
"""One logistic regression for all catalogues. `python -m benchmarks.prerequisites_weights` fits it."""


def log_odds(signals: Mapping[str, Floats]) -> Floats:
    return np.asarray(BIAS + sum(weight * signals[name] for name, weight in WEIGHTS.items()))
