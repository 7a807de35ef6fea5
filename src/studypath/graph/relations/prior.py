"""The log-odds that one concept is a prerequisite of another, where a catalogue has no labels."""

from collections.abc import Mapping

import numpy as np

from studypath.data.arrays import Floats

BIAS = -2.41
WEIGHTS = {
    "section_share": -0.24,
    "section_share_back": 0.71,
    "section_overlap": 0.78,
    "section_breadth": 0.47,
    "paragraph_share": 0.93,
    "paragraph_share_back": -0.54,
    "paragraph_overlap": 0.14,
    "paragraph_breadth": 0.3,
    "reference": 1.72,
    "reference_back": -0.65,
    "required": 1.81,
    "resource_order": 0.33,
    "resource_order_back": -0.49,
    "sequence": 0.99,
    "sequence_back": 0.68,
    "named_first": -0.02,
    "introduced_first": 0.61,
    "introduced_lead": 0.44,
    "introduced_distance": -0.22,
    "centre_lead": -0.06,
    "centre_distance": -0.56,
    "same_course": 0.25,
    "needed": 3.0,
    "used": 0.77,
    "defining": 1.61,
    "in_name": 1.98,
    "kind": 0.97,
    "peer": -0.38,
}
"""One logistic regression for all catalogues. `python -m benchmarks.prerequisites_weights` fits it."""


def log_odds(signals: Mapping[str, Floats]) -> Floats:
    return np.asarray(BIAS + sum(weight * signals[name] for name, weight in WEIGHTS.items()))
