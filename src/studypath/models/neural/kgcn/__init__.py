"""Knowledge graph convolutional networks (Wang et al. 2019), with the learner's vector made from their history."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from studypath.models.neural.base import Span
from studypath.models.neural.settings import between
from studypath.models.neural.triples.scorer import TripleScorer
from studypath.models.neural.triples.settings import CLICK_DEFAULTS, TripleSettings

if TYPE_CHECKING:
    from studypath.models.neural.kgcn.network import Kgcn


@dataclass(frozen=True)
class KgcnSettings(TripleSettings):
    aggregator: Literal["sum", "concat", "bi-interaction"] = "sum"
    hops: int = between(1, 1, 4)
    attention: bool = True
    """Weigh neighbours by the learner's liking for their relation. Else they count equally."""
    rescal: int = between(0, 0, 1000)
    """Epochs of RESCAL on the graph alone, before any activity is seen."""

    def __post_init__(self) -> None:
        self.check_size(self.neighbours**self.hops, 0, "hops, neighbours")


class KgcnScorer(TripleScorer):
    name = "kgcn"
    Settings = KgcnSettings
    click_defaults: ClassVar = CLICK_DEFAULTS | {"aggregator": "bi-interaction"}
    ablations: ClassVar = {
        "graph": {"graph": False},
        "attention": {"attention": False},
        "pruning": {"prune": False},
        "popularity": {"popularity": False},
    }
    tunable: ClassVar = {
        "aggregator": ("sum", "concat", "bi-interaction"),
        "width": (16, 32, 64),
        "neighbours": (4, 8, 16),
        "rescal": (0, 10),
        "l2": Span(0.03, 10, log=True),
        "rate": Span(0.003, 0.05, log=True),
    }
    quick: ClassVar = {"width": 16, "epochs": 6, "batch": 256, "rate": 0.05}

    @staticmethod
    def network_type() -> type["Kgcn"]:
        from studypath.models.neural.kgcn.network import Kgcn

        return Kgcn
