"""What `build` and `update` return."""

from dataclasses import dataclass, field

from studypath.engine.trials import Trial
from studypath.engine.validation import Validation


@dataclass(frozen=True)
class BuildReport:
    version: int
    model: str | None
    """The scorer that is served alone, if any."""
    resources: int
    learners: int
    steps: int
    weights: dict[str, float]
    """Each scorer's weight in the blend."""
    trees: int
    """The size of the ranker. It is 0 where there is too little activity, or no tree helped."""
    graph: dict[str, int] | None
    """What the graph holds. None where it was left as it was: by an update, or for a scorer that needs none."""
    seconds: float
    networks: list[Trial] = field(default_factory=list)
    """What each network added, with high effort. Empty too where there is too little activity to try them."""
    validation: Validation | None = None
    """None for a scorer served alone, and where no learner has a step to hold out."""
    new_events: int | None = None
    """How many an update learned from. None for a build."""
    why_built: str | None = None
    """Why an update was a whole build instead."""
