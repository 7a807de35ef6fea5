"""Reasons are worked out when first read, which may be after the workspace has been closed."""

from dataclasses import replace

import numpy as np

from studypath.data.arrays import padded
from studypath.data.catalogue import Catalogue
from studypath.data.curriculum import Curriculum, Ties
from studypath.engine.standing import Standing
from studypath.errors import StudypathError


def outliving_the_database(standing: Standing) -> Standing:
    """If the curriculum can no longer be read, the model's own graph stands in. That has no minutes or pages."""

    def load() -> Curriculum:
        try:
            return standing.load_curriculum()
        except StudypathError:
            return _curriculum_in(standing.catalogue)

    return replace(standing, load_curriculum=load)


def _curriculum_in(catalogue: Catalogue) -> Curriculum:
    graph = catalogue.graph
    linked = graph.has("teaches", "prerequisite_of")
    concepts = np.setdiff1d(np.append(graph.source[linked], graph.target[linked]), catalogue.nodes)
    count, node = len(concepts), np.full(len(graph.nodes), -1, np.int32)
    node[np.append(concepts, catalogue.nodes)] = np.arange(count + len(catalogue))
    size = len(graph.source)
    every = Ties(
        node[graph.source], node[graph.target], graph.weight, np.zeros(size, bool), padded(graph.group, size) - 1,
        np.full(size, np.nan), np.zeros(size, np.int32),
    )  # fmt: skip
    teaches = every.where(graph.has("teaches") & (every.source >= count) & (every.target < count))
    ids, names = [graph.nodes[one] for one in concepts], [graph.label(one) for one in concepts]
    prerequisites, nothing = every.where(graph.has("prerequisite_of")), every.where(graph.has())
    return Curriculum(ids, names, [[]] * count, np.zeros(count, bool), len(catalogue), teaches, prerequisites, nothing)
