"""Models compared with simple baselines, on activity that none of them has seen."""

from studypath.evaluation.comparison import evaluate, read_test
from studypath.evaluation.findings import Study
from studypath.evaluation.results import Evaluation, Slice
from studypath.evaluation.terms import METRICS
from studypath.measure.intervals import Estimate

__all__ = ["METRICS", "Estimate", "Evaluation", "Slice", "Study", "evaluate", "read_test"]
