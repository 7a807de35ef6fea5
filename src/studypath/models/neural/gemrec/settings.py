"""What can be set in `gemrec`."""

from dataclasses import dataclass
from typing import Literal

from studypath.models.neural.settings import between


@dataclass(frozen=True)
class Settings:
    width: int = 64
    layers: int = between(3, 0, 8)
    attention: bool = True
    pooling: bool = True
    resources: int = between(8, 1, 64)
    """How many of a learner's latest resources are nodes of their graph."""
    concepts: int = between(8, 0, 64)
    """How many concepts and other linked entities a graph holds."""
    order: bool = True
    text: bool = True
    video: bool = True
    audio: bool = True
    fusion: bool = True
    identity: bool = True
    score: Literal["product", "distance"] = "product"
    loss: Literal["softmax", "bpr"] = "softmax"
    distance_weight: float = between(0.3, 0, 100)
    dropout: float = 0.1
    rate: float = between(0.012, 1e-6, 1)
    batch: int = 256
    steps_per_epoch: int = between(20_000, 1, 10**9)
    epochs: int = 12
    patience: int = between(4, 1, 10_000)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.width % 8:
            raise ValueError(f"width must be a multiple of 8, the number of heads, not {self.width}.")
