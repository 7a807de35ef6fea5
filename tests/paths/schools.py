"""Small curricula, written briefly, and a learner's standing in them. No database is involved."""

from studypath.data.records import Link, Resource
from studypath.engine.standing import Standing
from studypath.engine.training import train
from studypath.graph.curriculum import curriculum_of
from studypath.graph.edits import Verdicts
from studypath.graph.knowledge import KnowledgeGraph, Sources
from studypath.paths.planning import path_to
from tests.schools import dataset_of


def lesson(id, minutes, concepts="", kind="video", course=None, **fields):
    """A resource with its links."""
    links = [Link(id, "teaches", concept) for concept in concepts.split()]
    links += [Link(id, "part_of", course)] if course else []
    return [Resource(id, kind, duration=minutes and 60 * minutes, **fields), *links]


def chain(names, group=None):
    names = names.split()
    return [Link(names[n], "prerequisite_of", names[n + 1], group=group) for n in range(len(names) - 1)]


def standing_in(*parts, concepts=(), facts=(), events=(), statements=(), others=()):
    """`events` are the learner's own, and `others` those that the engine is trained on."""
    resources, links = ([one for part in parts for one in part if isinstance(one, kind)] for kind in (Resource, Link))
    recommender = train(dataset_of(resources=resources, links=links, events=others), "popularity")
    graph = KnowledgeGraph.of(Sources(resources, concepts, links, facts, Verdicts.of([])))
    curriculum = curriculum_of(graph, recommender.catalogue)
    return Standing(recommender, True, lambda: curriculum, 1.8e9, "ann", events, (), statements)


def plan(goal, *parts, inferred=True, **more):
    return path_to(standing_in(*parts, **more), goal, inferred)


def taken(path):
    return [step.resource for step in path.steps]
