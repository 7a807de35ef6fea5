"""The log-odds that one concept is a prerequisite of another, where a catalogue has no labels."""

from collections.abc import Mapping

import numpy as np

from studypath.data.arrays import Floats

BIAS = -3.0
WEIGHTS = {
    "alike": 0.64,
    "breadth": 0.66,
    "section_share": 1.06,
    "section_share_back": 0.16,
    "paragraph_share": 0.39,
    "reference": 0.76,
    "reference_back": -0.36,
    "loose_reference": 0.7,
    "shared_words": 0.6,
    "shorter_name": 0.72,
    "commoner_words": 0.79,
    "other_course": -0.87,
    "everyday_word": -0.81,
    "long_lesson": -0.54,
    "long_and_general": -0.67,
    "long_and_alike": 1.16,
    "required": 2.28,
    "resource_order": 0.64,
    "resource_order_tie": -0.04,
    "sequence": 0.52,
    "sequence_tie": 0.16,
    "introduced_first": 1.01,
    "introduced_lead": 0.85,
    "taught_near": 0.74,
    "needed": 3.02,
    "used": 0.84,
    "defining": 1.59,
    "in_name": 0.84,
    "kind": 0.98,
    "peer": -0.79,
}
"""One logistic regression for all catalogues. `python -m benchmarks.prerequisites_weights` fits it."""


def log_odds(signals: Mapping[str, Floats]) -> Floats:
    return np.asarray(BIAS + sum(weight * signals[name] for name, weight in WEIGHTS.items()))
