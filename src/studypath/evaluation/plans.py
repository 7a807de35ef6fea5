"""The tables of a study before they are measured: their rows, and how to put their outcome into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from studypath.evaluation.bench import Bench
from studypath.evaluation.findings import Row
from studypath.evaluation.terms import label_of, subject_of
from studypath.evaluation.tuning import Tuning
from studypath.evaluation.variants import GRAPHS, Variant, network_of, settings_of, with_settings

_WHOLE = "Whole model"


@dataclass(frozen=True)
class Plan:
    kind: str
    title: str
    rows: dict[str, Variant]
    references: Sequence[str]
    """The best of these rows is the one with which the others are compared."""
    finding: Callable[[Mapping[str, Row], str], str]
    """From the measured rows and the reference's label."""


def models_plan(bench: Bench, models: Sequence[str], tunings: Sequence[Tuning]) -> Plan:
    metric = bench.tested[0]
    asked = {label_of(model): model for model in models}
    asked |= {f"tuned {tuning.trials[0].model}": tuning.best.model for tuning in tunings}

    def finding(rows: Mapping[str, Row], reference: str) -> str:
        label = max(asked, key=lambda label: rows[label].results[metric].value or 0)
        leader = rows[label]
        subject = subject_of(leader.model if leader.model in models else label)
        if not leader.differences:
            return f"{subject} is itself the best of the simple baselines."
        relation = {"ahead": "beats", "behind": "falls behind", "undecided": "does not clearly differ from"}
        own, theirs = (row.results[metric].value for row in (leader, rows[reference]))
        return (
            f"{subject} {relation[leader.differences[metric].standing]} {reference.lower()}: "
            f"{bench.metrics[metric].label} {own:.3f} against {theirs:.3f}."
        )

    baselines = {label_of(model): model for model in bench.baselines}
    rows = {label: Variant(model) for label, model in (asked | baselines).items()}
    return Plan("models", "Models", rows, list(baselines), finding)


def ablation_plan(bench: Bench, model: str) -> Plan:
    if network := network_of(model):
        whole = settings_of(model)
        ablated = {part: with_settings(model, settings) for part, settings in network.ablations.items()}
        parts = {part.replace("_", " "): Variant(name) for part, name in ablated.items() if settings_of(name) != whole}
    else:
        parts = {words: Variant(model, part) for part, words in bench.engine_parts().items()}
    rows = {f"Without {part}": variant for part, variant in parts.items()}

    def finding(measured: Mapping[str, Row], _: str) -> str:
        standings = [measured[label].differences[bench.tested[0]].standing for label in rows]
        sentences = [
            f"{words}: {', '.join(found)}."
            for standing, words in {"behind": "Parts that clearly help", "ahead": "Parts that clearly hurt"}.items()
            if (found := [part for part, own in zip(parts, standings, strict=True) if own == standing])
        ]
        return " ".join(sentences) or "No single part makes a clear difference."

    return Plan("ablation", f"Ablation: {label_of(model)}", {_WHOLE: Variant(model)} | rows, [_WHOLE], finding)


def graph_plan(bench: Bench, model: str) -> Plan:
    def finding(rows: Mapping[str, Row], _: str) -> str:
        relation = {"behind": "clearly better", "ahead": "clearly worse", "undecided": "not clearly better"}
        shuffled, none = (relation[rows[GRAPHS[one]].differences[bench.tested[0]].standing] for one in list(GRAPHS)[1:])
        return f"The true graph is {shuffled} than a shuffled one, and {none} than none."

    rows = {label: Variant(model, graph=graph) for graph, label in GRAPHS.items()}
    rows[label_of("popularity")] = Variant("popularity")
    return Plan("graph", f"Graph test: {label_of(model)}", rows, [GRAPHS["true"]], finding)
