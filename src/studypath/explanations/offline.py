"""Reasons are worked out when first read, which may be after the workspace has been closed."""

from dataclasses import replace

from studypath.data.curriculum import Curriculum
from studypath.engine.standing import Standing
from studypath.errors import StudypathError


def outliving_the_database(standing: Standing) -> Standing:
    """A graph that has changed since the build is read from the database. Without it, reasons name no concept."""

    def load() -> Curriculum:
        try:
            return standing.load_curriculum()
        except StudypathError:
            from studypath.graph.curriculum import curriculum_of
            from studypath.graph.knowledge import KnowledgeGraph

            return curriculum_of(KnowledgeGraph({}, {}), standing.catalogue)

    return replace(standing, load_curriculum=load)
