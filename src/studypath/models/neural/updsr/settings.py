"""What can be chosen about `updsr`. docs/models/updsr.md describes each setting."""

from dataclasses import dataclass
from typing import Literal

from studypath.models.neural.settings import between


@dataclass(frozen=True)
class Settings:
    denoise: bool = True
    likeness: Literal["nearby", "learners"] = "nearby"
    threshold: float = between(0.1, 0, 10)
    spare: bool = True
    truncate: bool = True
    actions: bool = True
    attributes: bool = True
    walks: int = between(10, 0, 100)
    short: int = between(5, 0, 32)
    long: int = between(10, 0, 32)
    attention: bool = True
    fusion: Literal["gate", "switch", "mean"] = "gate"
    profile: bool = True
    hidden: int = between(128, 0, 4096)
    targets: int = between(3, 1, 10)
    loss: Literal["softmax", "binary"] = "softmax"
    negatives: int = between(4096, 1, 65_536)
    width: int = between(128, 2, 1024)
    dropout: float = 0.35
    rate: float = between(0.01, 1e-6, 1)
    weight_decay: float = between(0.1, 0, 10)
    batch: int = 1024
    epochs: int = 8
    patience: int = between(4, 1, 10_000)
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.short or self.long):
            raise ValueError("short and long cannot both be 0.")
