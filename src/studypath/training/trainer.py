"""The training loop that every PyTorch model shares."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from studypath.errors import StudypathError
from studypath.progress import Progress, silent

_Batch = TypeVar("_Batch")


@dataclass(frozen=True)
class Schedule:
    """The rate rises over the first `warmup` of the epochs and then falls in a line to zero."""

    epochs: int = 100
    patience: int = 10
    """Training stops after this many epochs without a better validation score."""
    rate: float = 1e-3
    weight_decay: float = 1e-5
    warmup: float = 0.05
    largest_gradient: float = 5.0
    seed: int = 0

    def share_of_rate(self, done: float) -> float:
        return done / self.warmup if done < self.warmup else (1 - done) / (1 - self.warmup)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters()).device


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Makes initial weights and dropout repeatable, and leaves the caller's random state as it was."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def train(
    model: nn.Module,
    batches: Callable[[np.random.Generator], Sequence[_Batch]],
    loss: Callable[[_Batch], Tensor],
    validate: Callable[[], float],
    schedule: Schedule,
    progress: Progress = silent,
    rates: Mapping[nn.Module, float] | None = None,
) -> list[float]:
    """Returns each epoch's validation score, and leaves the model on the best device with its best epoch's weights.

    `batches` is called once an epoch. Higher scores are better. `rates` gives some parts their own learning rate.
    """
    model.to(best_device())
    optimiser = _optimiser(model, schedule, rates or {})
    trained = [weights for group in optimiser.param_groups for weights in group["params"]]
    frozen = {name for name, weights in model.named_parameters() if not weights.requires_grad}
    random = np.random.default_rng(schedule.seed)
    scores: list[float] = []
    checkpoint: dict[str, Tensor] = {}
    with seeded(schedule.seed):
        for epoch in range(schedule.epochs):
            model.train()
            todo = batches(random)
            for step, batch in enumerate(todo):
                done = (epoch + (step + 0.5) / len(todo)) / schedule.epochs
                for group in optimiser.param_groups:
                    group["lr"] = group["full_rate"] * schedule.share_of_rate(done)
                optimiser.zero_grad()
                torch.autograd.backward(loss(batch))
                nn.utils.clip_grad_norm_(trained, schedule.largest_gradient)
                optimiser.step()
                progress(f"Training, epoch {epoch + 1}", done)
            model.eval()
            with torch.no_grad():
                scores.append(float(validate()))
            if math.isnan(scores[-1]):
                raise StudypathError("Training diverged. Try a lower learning rate.")
            since_best = epoch - int(np.argmax(scores))
            if since_best == 0:
                state = model.state_dict()
                checkpoint = {name: state[name].to("cpu", copy=True) for name in state.keys() - frozen}
            elif since_best >= schedule.patience:
                break
    optimiser.zero_grad()
    model.load_state_dict(checkpoint, strict=False)
    progress("Trained", 1.0)
    return scores


def _optimiser(model: nn.Module, schedule: Schedule, rates: Mapping[nn.Module, float]) -> torch.optim.Optimizer:
    own_rate = {weights: rate for part, rate in rates.items() for weights in part.parameters()}
    groups: dict[float, list[nn.Parameter]] = {}
    for weights in model.parameters():
        if weights.requires_grad:
            groups.setdefault(own_rate.get(weights, schedule.rate), []).append(weights)
    settings = [{"params": members, "full_rate": rate} for rate, members in groups.items()]
    return torch.optim.AdamW(settings, weight_decay=schedule.weight_decay, fused=True)
