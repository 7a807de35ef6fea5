"""A/B experiments: learners are split between ways of making their lists, and what they then do is compared."""

from studypath.platform.experiments.design import Arm, Experiment
from studypath.platform.experiments.registry import Experiments

__all__ = ["Arm", "Experiment", "Experiments"]
