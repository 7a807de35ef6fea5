"""The log-odds that one concept is a prerequisite of another, where a catalogue has no labels."""

from collections.abc import Mapping

import numpy as np

from studypath.data.arrays import Floats

BIAS = -3.01
WEIGHTS = {
    "alike": 0.93,
    "breadth": 0.44,
    "section_share": 0.85,
    "section_share_back": 0.48,
    "paragraph_share": 0.42,
    "reference": 0.72,
    "reference_back": -0.42,
    "loose_reference": 0.82,
    "shared_words": 0.69,
    "shorter_name": 0.68,
    "commoner_words": 0.62,
    "other_course": -0.84,
    "everyday_word": -0.65,
    "long_lesson": -0.5,
    "required": 2.37,
    "resource_order": 0.62,
    "resource_order_tie": -0.09,
    "sequence": 0.5,
    "sequence_tie": 0.15,
    "introduced_first": 1.06,
    "introduced_lead": 0.89,
    "taught_near": 0.59,
    "needed": 3.02,
    "used": 0.86,
    "defining": 1.59,
    "in_name": 0.78,
    "kind": 0.98,
    "peer": -0.82,
}
"""One logistic regression for all catalogues. `python -m benchmarks.prerequisites_weights` fits it."""


def log_odds(signals: Mapping[str, Floats]) -> Floats:
    return np.asarray(BIAS + sum(weight * signals[name] for name, weight in WEIGHTS.items()))
