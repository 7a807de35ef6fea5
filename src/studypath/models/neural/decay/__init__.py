"""Decay-factor propagation: interest spreads from a history through layers of triples, fading as it goes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from studypath.models.neural.base import Span
from studypath.models.neural.settings import between
from studypath.models.neural.triples.scorer import TripleScorer
from studypath.models.neural.triples.settings import CLICK_DEFAULTS, TripleSettings

if TYPE_CHECKING:
    from studypath.models.neural.decay.network import DecayNetwork


@dataclass(frozen=True)
class DecaySettings(TripleSettings):
    layers: int = between(2, 1, 6)
    triples: int = between(8, 1, 128)
    """In each layer of a learner, drawn afresh at every step of training."""
    served_triples: int = between(32, 1, 256)
    """The same when scoring, where the draw is fixed."""
    resource_seeds: Literal["itself", "shared"] = "itself"
    """Whether a resource's layers start from it, or from the resources that share learners with it."""
    attention: bool = True
    decay: bool = True
    alpha: float = 0.5
    """The weight of the layers."""
    beta: float = 0.9
    """The weight of the latent interest."""
    refinement: bool = True
    shortcut: bool = True
    """Let the mean of the seeds reach the learner's vector directly too."""
    transr: float = 1.0
    """The weight of the graph's loss against that of the recommendations."""
    l2: float = 1.0
    popularity: bool = False

    def __post_init__(self) -> None:
        self.check_size(self.layers, self.layers * max(self.triples, self.served_triples), "layers, triples")


class DecayScorer(TripleScorer):
    name = "decay"
    Settings = DecaySettings
    click_defaults: ClassVar = CLICK_DEFAULTS | {"transr": 0.1}
    ablations: ClassVar = {
        "graph": {"graph": False},
        "transr": {"transr": 0.0},
        "attention": {"attention": False},
        "decay": {"decay": False},
        "latent interest": {"beta": 0.0},
        "refinement": {"refinement": False},
        "shortcut": {"shortcut": False},
        "pruning": {"prune": False},
    }
    tunable: ClassVar = {
        "layers": (1, 2, 3, 4),
        "width": (16, 32, 64),
        "beta": Span(0.05, 0.9, log=True),
        "transr": Span(0.01, 1, log=True),
        "l2": Span(0.03, 10, log=True),
        "rate": Span(0.003, 0.05, log=True),
    }
    quick: ClassVar = {"width": 16, "epochs": 6, "batch": 256, "rate": 0.05}

    @staticmethod
    def network_type() -> type["DecayNetwork"]:
        from studypath.models.neural.decay.network import DecayNetwork

        return DecayNetwork
