"""The advisor and its rivals in conversations with simulated learners, on activity that none of them has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from numbers import Real
from typing import Any

from studypath.advisor.dialogue import Policy
from studypath.advisor.paper.network import ON_BELIEF, SCPR, Design
from studypath.advisor.planning import planned
from studypath.advisor.rehearsal import Rehearsal
from studypath.advisor.rules import entropy_rule, offering_only
from studypath.advisor.simulation import MOST_TURNS
from studypath.advisor.training import FEWEST_LEARNERS, held_out_of, rehearsal_of, trainer
from studypath.data.arrays import Ints
from studypath.data.dataset import Dataset
from studypath.data.records import Edit
from studypath.data.tables import Tables
from studypath.errors import StudypathError, missing_extra
from studypath.graph.building import enriched, infer
from studypath.graph.curriculum import curriculum_of
from studypath.graph.knowledge import KnowledgeGraph
from studypath.progress import Progress, part_of, silent

TURNS = 5, 10, 15
ERROR_RATES = (0.1,)
HEADER = ("Policy", "Learners", "Wrong answers", *(f"By turn {turn}" for turn in TURNS), "Mean turns")

_RULES: dict[str, Policy] = {
    "Advisor, planning": planned,
    "Offering only": offering_only,
    "Entropy rule": entropy_rule,
}
_NETWORKS = {
    "Advisor, network": ON_BELIEF,
    "SCPR": SCPR,
    "ACDG": Design(),
    "ACDG, no pruning": Design(pruning=False),
    "ACDG, no count of accepted concepts": Design(counts_accepted=False),
    "ACDG, no residual block": Design(residual=False),
}


@dataclass(frozen=True)
class Outcome:
    policy: str
    group: str
    """`known` or `newcomer`."""
    error_rate: float
    conversations: int
    success: dict[str, float]
    """The share of conversations that have succeeded by each of `TURNS`."""
    mean_turns: float
    """A failure counts as the last turn."""

    @staticmethod
    def of(policy: str, group: str, error_rate: float, turns: Ints) -> "Outcome":
        success = {str(turn): float((turns <= turn).mean()) for turn in TURNS}
        return Outcome(policy, group, error_rate, len(turns), success, float(turns.clip(max=MOST_TURNS).mean()))

    def cells(self) -> list[str]:
        successes = (f"{share:.3f}" for share in self.success.values())
        learners = f"{self.group} ({self.conversations:,})"
        return [self.policy, learners, f"{self.error_rate:.0%}", *successes, f"{self.mean_turns:.2f}"]


@dataclass(frozen=True)
class AdvisorEvaluation:
    outcomes: list[Outcome]
    notes: list[str]

    def rows(self) -> list[list[str]]:
        """The cells of a table under `HEADER`."""
        return [outcome.cells() for outcome in self.outcomes]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate_advisor(
    tables: Tables,
    error_rates: Sequence[float] = ERROR_RATES,
    networks: bool = True,
    progress: Progress = silent,
    edits: Sequence[Edit] = (),
) -> AdvisorEvaluation:
    """Without `networks`, only the policies that need no training run. The same data gives the same result."""
    if not error_rates or not all(isinstance(rate, Real) and 0 <= float(rate) <= 0.5 for rate in error_rates):
        raise StudypathError(f"An error rate must be from 0 to 0.5; got {', '.join(map(repr, error_rates)) or 'none'}.")
    share = 0.1 if networks else 0.6
    rehearsal = _rehearsal(tables, edits, part_of(progress, 0, share))
    groups = {name: cases for name, cases in (("known", rehearsal.known), ("newcomer", rehearsal.newcomers)) if cases}
    if not groups:
        raise StudypathError("The advisor cannot be evaluated: nothing that it could offer teaches a concept.")
    obstacle = _obstacle(rehearsal) if networks else None
    outcomes = [
        Outcome.of(name, group, float(rate), rehearsal.turns(policy, cases, rate))
        for name, policy in _policies(rehearsal, networks and not obstacle, part_of(progress, share, 1))
        for group, cases in groups.items()
        for rate in error_rates
    ]
    outcomes.sort(key=lambda outcome: (outcome.group, outcome.error_rate))
    progress("Simulating conversations", 1)
    return AdvisorEvaluation(outcomes, [obstacle] if obstacle else [])


def _rehearsal(tables: Tables, edits: Sequence[Edit], progress: Progress) -> Rehearsal:
    """The graph too is inferred without the held-out steps."""
    dataset = Dataset.from_tables(tables)
    held_out = held_out_of(dataset)
    dataset = dataset.with_histories(held_out.training)
    graph = KnowledgeGraph.of(infer(tables, dataset, edits, part_of(progress, 0, 0.3)))
    dataset = enriched(dataset, tables, graph)
    return rehearsal_of(dataset, curriculum_of(graph, dataset.catalogue), held_out, part_of(progress, 0.3, 1))


def _obstacle(rehearsal: Rehearsal) -> str | None:
    if len(rehearsal.known) < FEWEST_LEARNERS:
        return "There is too little activity to train SCPR, ACDG or the advisor's network."
    return None if find_spec("torch") else str(missing_extra("neural", "Comparing with SCPR and ACDG"))


def _policies(rehearsal: Rehearsal, networks: bool, progress: Progress) -> Iterator[tuple[str, Policy]]:
    share = 1 / (len(_NETWORKS) + 1) if networks else 1
    for number, (name, policy) in enumerate(_RULES.items()):
        progress(f"{name}: simulating conversations", 0.5 * share * number / len(_RULES))
        yield name, policy
    if networks:
        trained = trainer(rehearsal, part_of(progress, 0.5 * share, share))
        for number, (name, design) in enumerate(_NETWORKS.items(), 1):
            yield name, trained(design, part_of(progress, share * number, share * (number + 1)))
