"""A search for a network's settings with Optuna. It sees validation data alone."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from studypath.errors import StudypathError, missing_extra
from studypath.evaluation.bench import Bench
from studypath.evaluation.variants import network_of, settings_of, with_settings
from studypath.models import model_choice
from studypath.models.neural.base import Span
from studypath.progress import Progress, part_of

if TYPE_CHECKING:
    import optuna

_RANDOM_TRIALS = 10


@dataclass(frozen=True)
class Trial:
    model: str
    """As `--model` takes it."""
    score: float


@dataclass(frozen=True)
class Tuning:
    metric: str
    trials: list[Trial]
    """The first is the model as it was given."""

    @property
    def best(self) -> Trial:
        return max(self.trials, key=lambda trial: trial.score)


def search_space(model: str) -> dict[str, Any]:
    """The settings that the model's name does not fix. Refuses a model that leaves none."""
    network = network_of(model)
    fixed = model_choice(model)[1] if network else {}
    space = {name: values for name, values in (network.tunable if network else {}).items() if name not in fixed}
    if not space:
        raise StudypathError(f"{model} leaves no setting to tune. Only the networks have any, as in --model kgcn.")
    if not find_spec("optuna"):
        raise missing_extra("neural", "Tuning")
    return space


def tune(bench: Bench, model: str, trials: int, progress: Progress) -> Tuning:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space, defaults = search_space(model), settings_of(model)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=min(_RANDOM_TRIALS, trials // 3))
    search = optuna.create_study(direction="maximize", sampler=sampler)

    def scored(name: str, number: int) -> float:
        own = part_of(progress, number / (trials + 1), (number + 1) / (trials + 1))
        return bench.validation_score(name, lambda _, done: own(f"Tuning {model}: trial {number} of {trials}", done))

    scores = {model: scored(model, 0)}
    for number in range(1, trials + 1):
        trial = search.ask()
        values = {name: _suggested(trial, name, values, getattr(defaults, name)) for name, values in space.items()}
        try:
            name = with_settings(model, values)
            scores[name] = scores[name] if name in scores else scored(name, number)
        except StudypathError:
            # The model has already trained as it was given, so it is these settings that clash or diverge.
            search.tell(trial, state=optuna.trial.TrialState.FAIL)
        else:
            search.tell(trial, scores[name])
    return Tuning(bench.tested[0], [Trial(*scored) for scored in scores.items()])


def _suggested(trial: "optuna.Trial", name: str, values: Any, default: Any) -> Any:
    if not isinstance(values, Span):
        return trial.suggest_categorical(name, list(values))
    if isinstance(default, int):
        return trial.suggest_int(name, int(values.low), int(values.high), log=values.log)
    # Rounded, so that the settings that are printed are short and exactly those that were tried.
    return float(f"{trial.suggest_float(name, values.low, values.high, log=values.log):.3g}")
