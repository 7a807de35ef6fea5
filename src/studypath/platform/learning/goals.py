"""How far a learner has come towards a goal."""

from dataclasses import replace

import numpy as np

from studypath.data.records import DROPS, GOAL, Member
from studypath.engine.standing import Standing
from studypath.paths.planning import path_to
from studypath.paths.results import LearningPath


def share_behind(standing: Standing, path: LearningPath, goal: str | None, inferred: bool = True) -> float:
    """The study time that this learner's path spares them, as a share of a newcomer's in the same courses."""
    catalogue = standing.catalogue
    closed = np.flatnonzero(catalogue.closed)
    course, entry = catalogue.parts.entries(closed)
    entered = np.unique(closed[course[standing.visible[catalogue.parts.columns[entry]]]])
    newcomer = replace(
        standing,
        events=(),
        memberships=[Member("", catalogue.ids[course]) for course in entered.tolist()],
        statements=[said for said in standing.statements if said.stance in (GOAL, DROPS)],
    )
    whole = path_to(newcomer, goal, inferred).seconds
    return round(max(1 - path.seconds / whole, 0), 4) if whole else float(not (path.gaps or path.withheld))
