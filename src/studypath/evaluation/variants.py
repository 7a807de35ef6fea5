"""What a study trains: a model, perhaps with a part left out or on another graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from studypath.data.dataset import Dataset
from studypath.errors import StudypathError
from studypath.evaluation.terms import ENGINE, THOROUGH_ENGINE
from studypath.models import NEURAL_SCORERS, SCORERS, model_choice
from studypath.models.neural.base import NeuralScorer, require_torch
from studypath.models.neural.settings import split_model
from studypath.progress import Progress, part_of

GRAPHS = {"true": "True graph", "shuffled": "Shuffled graph", "none": "No graph"}
_TRAINED_EFFORT = 10
"""About how many single scorers take as long as the engine or a network."""


class Variant(NamedTuple):
    model: str
    without: str | None = None
    """A part of the engine. A network's parts are turned off by its settings."""
    graph: str = "true"


def model_names(models: Sequence[str]) -> list[str]:
    """Each in one spelling, checked before any work begins. By default the engine."""
    return list(dict.fromkeys(map(_checked, models))) or [ENGINE]


def is_engine(model: str) -> bool:
    return model in (ENGINE, THOROUGH_ENGINE)


def network_of(model: str) -> type[NeuralScorer] | None:
    return NEURAL_SCORERS.get(split_model(model)[0])


def settings_of(model: str) -> Any:
    """All of a network's settings, the defaults included."""
    name, settings = split_model(model)
    return NEURAL_SCORERS[name].check_settings(settings)


def with_settings(model: str, settings: Mapping[str, Any]) -> str:
    """As `--model` takes it."""
    scorer, chosen = model_choice(model, settings)
    listed = ",".join(f"{name}={str(value).lower()}" for name, value in chosen.items())
    return f"{scorer.name}:{listed}" if listed else scorer.name


def reseeded(model: str, run: int) -> str:
    """Each run of a network takes the next seed. Other models have none."""
    return with_settings(model, {"seed": settings_of(model).seed + run}) if run and network_of(model) else model


def shares_of(runs: Sequence[tuple[Variant, int]], progress: Progress) -> dict[tuple[Variant, int], Progress]:
    """For each variant and seed, a callback for its share of the work, which puts its name before each stage."""

    def named(variant: Variant, seed: int) -> Progress:
        name = variant.model + f", without {variant.without}" * bool(variant.without)
        name += f", {GRAPHS[variant.graph].lower()}" * (variant.graph != "true") + f", seed {seed}" * bool(seed)
        return lambda stage, done: progress(f"{name}: {stage}", done)

    efforts = np.cumsum([0, *(1 if variant.model in SCORERS else _TRAINED_EFFORT for variant, _ in runs)])
    ends = (efforts / efforts[-1]).tolist()
    return {run: part_of(named(*run), *ends[number : number + 2]) for number, run in enumerate(runs)}


def on_graph(dataset: Dataset, graph: str, seed: int) -> Dataset:
    """Shuffled, each resource takes the links and tags of another of its kind, so the graph keeps its exact shape.

    `part_of` always stays, since it decides which resources a learner can be offered.
    """
    if graph == "true":
        return dataset
    catalogue, links = dataset.catalogue, dataset.catalogue.graph
    structural = links.has("part_of")
    if graph == "none":
        kept = {name: getattr(links, name)[structural] for name in ("source", "relation", "target", "weight")}
        links, tags = replace(links, **kept), [list[str]() for _ in catalogue.tags]
    else:
        kinds, luck = catalogue.kind_codes, np.random.default_rng(seed).random(len(catalogue))
        donor = np.empty(len(catalogue), int)
        donor[np.argsort(kinds, kind="stable")] = np.lexsort((luck, kinds))
        heir = np.arange(len(links.nodes), dtype=np.int32)
        heir[catalogue.nodes[donor]] = catalogue.nodes
        source, target = (np.where(structural, ends, heir[ends]) for ends in (links.source, links.target))
        links, tags = replace(links, source=source, target=target), [catalogue.tags[one] for one in donor]
    resources = [one._replace(tags=tuple(own)) for one, own in zip(dataset.resources, tags, strict=True)]
    return replace(dataset, catalogue=replace(catalogue, graph=links, tags=tags), resources=resources)


def has_graph(dataset: Dataset) -> bool:
    return bool(dataset.catalogue.tagged) or not dataset.catalogue.graph.has("part_of").all()


def _checked(model: str) -> str:
    name, settings = split_model(model)
    if name not in (known := [ENGINE, *SCORERS, *NEURAL_SCORERS]):
        raise StudypathError(f"There is no model named {name!r}. The models are: {', '.join(known)}.")
    if name == ENGINE and settings in ({}, {"effort": "normal"}):
        return ENGINE
    if name == ENGINE and settings != {"effort": "high"}:
        raise StudypathError(f"The engine's only setting is its effort, as in {THOROUGH_ENGINE}, but got {model!r}.")
    if name not in SCORERS:
        require_torch(f"The model {model}")
    return THOROUGH_ENGINE if name == ENGINE else with_settings(model, {})
