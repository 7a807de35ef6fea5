"""Labelled pairs for click prediction, the protocol of the knowledge-graph papers."""

from typing import NamedTuple

from studypath.data.arrays import Flags, Ints


class Pairs(NamedTuple):
    history: Ints
    """The learner's row in the data set's histories, which hold their training clicks and nothing else."""
    resource: Ints
    clicked: Flags


class Clicks(NamedTuple):
    training: Pairs
    validation: Pairs
