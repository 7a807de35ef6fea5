"""The training loop that every PyTorch model shares."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pickle import UnpicklingError
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from studypath.errors import StudypathError
from studypath.progress import Progress, silent
from studypath.training import checkpoints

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


def mixed_precision(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native and wanted)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Makes initial weights and dropout repeatable, and leaves the caller's random state as it was."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def restored(blank: Callable[[], nn.Module], weights: Mapping[str, NDArray[Any]]) -> nn.Module:
    """A network with stored weights, ready to score."""
    with seeded(0):
        model = blank()
    model.load_state_dict({name: torch.from_numpy(np.array(values)) for name, values in weights.items()})
    return model.requires_grad_(False).eval().to(best_device())


def train(
    model: nn.Module,
    batches: Callable[[np.random.Generator], Sequence[_Batch]],
    loss: Callable[[_Batch], Tensor],
    validate: Callable[[], float] | None,
    schedule: Schedule,
    progress: Progress = silent,
    rates: Mapping[nn.Module, float] | None = None,
) -> list[float]:
    """Returns each epoch's validation score, and leaves the model on the best device with its best epoch's weights.

    `batches` is called once an epoch. Higher scores are better; without `validate`, the last epoch is kept. `rates`
    gives some parts their own learning rate. An embedding with `sparse=True` is updated only in the rows that a batch
    used, with no weight decay. Inside `checkpoints.resumable`, it goes on from where the same run was interrupted.
    """
    with seeded(schedule.seed):
        run = _Run(model.to(best_device()), schedule, rates or {})
        while not run.finished:
            model.train()
            epoch, todo = len(run.scores), batches(run.random)
            for step, batch in enumerate(todo):
                done = (epoch + (step + 0.5) / len(todo)) / schedule.epochs
                run.learn(loss(batch), done)
                progress(f"Training, epoch {epoch + 1}", done)
            model.eval()
            with torch.no_grad():
                run.end_epoch(float(validate()) if validate else epoch)
    model.eval().load_state_dict(run.best, strict=False)
    progress(f"Training, epoch {len(run.scores)}", 1.0)
    return run.scores


class _Run:
    """All that changes during training, and so must be saved for it to resume."""

    def __init__(self, model: nn.Module, schedule: Schedule, rates: Mapping[nn.Module, float]) -> None:
        self.model, self.schedule = model, schedule
        self.optimisers, self.clipped = _optimisers(model, schedule, rates)
        self.random = np.random.default_rng(schedule.seed)
        self.scores: list[float] = []
        self.best: dict[str, Tensor] = {}
        self._frozen = {name for name, weights in model.named_parameters() if not weights.requires_grad}
        self._checkpoints, self._saved_at = checkpoints.current(), time.monotonic()
        if self._checkpoints:
            initial = (weights.detach().float().cpu().numpy() for weights in model.parameters())
            self._path = self._checkpoints.path(repr((schedule, best_device())), initial)
            self._resume()

    @property
    def _since_best(self) -> int:
        return len(self.scores) - 1 - int(np.argmax(self.scores))

    @property
    def finished(self) -> bool:
        out_of_patience = bool(self.scores) and self._since_best >= max(self.schedule.patience, 1)
        return out_of_patience or len(self.scores) >= self.schedule.epochs

    def learn(self, loss: Tensor, done: float) -> None:
        torch.autograd.backward(loss)
        if self.clipped:
            nn.utils.clip_grad_norm_(self.clipped, self.schedule.largest_gradient, foreach=True)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["full_rate"] * self.schedule.share_of_rate(done)
            optimiser.step()
            optimiser.zero_grad()

    def end_epoch(self, score: float) -> None:
        if math.isnan(score) or any(weights.isnan().any() for weights in self.clipped):
            raise StudypathError("Training diverged. Try a lower learning rate.")
        self.scores.append(score)
        if self._since_best == 0:
            self.best = self._weights()
        if self._checkpoints and time.monotonic() - self._saved_at >= self._checkpoints.seconds:
            self._save()

    def _weights(self) -> dict[str, Tensor]:
        state = self.model.state_dict()
        return {name: state[name].to("cpu", copy=True) for name in state.keys() - self._frozen}

    def _save(self) -> None:
        state = {
            "weights": self._weights(),
            "best": self.best,
            "scores": self.scores,
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
            "random": (self.random.bit_generator.state, torch.get_rng_state(), torch.cuda.get_rng_state_all()),
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(state, unfinished := self._path.with_name(f"{self._path.name}.{os.getpid()}"))
        unfinished.replace(self._path)
        self._saved_at = time.monotonic()

    def _resume(self) -> None:
        try:
            state = torch.load(self._path, "cpu", weights_only=True)
        except (OSError, RuntimeError, EOFError, UnpicklingError):
            return  # There is none, or it is damaged, and training starts afresh.
        self.model.load_state_dict(state["weights"], strict=False)
        self.best, self.scores = state["best"], state["scores"]
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        self.random.bit_generator.state, on_processor, on_cards = state["random"]
        torch.set_rng_state(on_processor)
        torch.cuda.set_rng_state_all(on_cards)


def _optimisers(
    model: nn.Module, schedule: Schedule, rates: Mapping[nn.Module, float]
) -> tuple[list[torch.optim.Optimizer], list[nn.Parameter]]:
    """AdamW for the dense weights and lazy Adam for sparse embeddings, and the dense weights."""
    own_rate = {weights: rate for part, rate in rates.items() for weights in part.parameters()}
    tables = (part for part in model.modules() if isinstance(part, nn.Embedding | nn.EmbeddingBag))
    lazy = {table.weight for table in tables if table.sparse}
    trained = [weights for weights in model.parameters() if weights.requires_grad]

    def groups(members: list[nn.Parameter]) -> list[dict[str, Any]]:
        by_rate: dict[float, list[nn.Parameter]] = {}
        for weights in members:
            by_rate.setdefault(own_rate.get(weights, schedule.rate), []).append(weights)
        return [{"params": alike, "full_rate": rate} for rate, alike in by_rate.items()]

    optimisers: list[torch.optim.Optimizer] = []
    if dense := [weights for weights in trained if weights not in lazy]:
        optimisers.append(torch.optim.AdamW(groups(dense), weight_decay=schedule.weight_decay, fused=True))
    if sparse := [weights for weights in trained if weights in lazy]:
        optimisers.append(torch.optim.SparseAdam(groups(sparse)))
    return optimisers, dense
