"""The command that measures accuracy."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from studypath.cli.common import Count, Folder, Json, Kinds, Only, listed_in, opened, split_commas
from studypath.cli.output import print_json, print_table, say, showing_progress, write_csv
from studypath.data.output import check_writable
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.evaluation import Evaluation, Study


def evaluate(
    model: Annotated[
        list[str] | None,
        typer.Option(help="engine (the default), a scorer, or a network as in kgcn:width=32. Repeatable."),
    ] = None,
    effort: Annotated[
        Literal["normal", "high"], typer.Option(help="With high, also the engine of `build --effort high`.")
    ] = "normal",
    split: Annotated[Literal["time", "last"] | None, typer.Option(help="Else time, where there are times.")] = None,
    test: Annotated[Path | None, typer.Option(help="A table of learner and resource to test on instead.")] = None,
    test_share: Annotated[float, typer.Option(help="The share of events after the time split.")] = 0.2,
    k: Count = 10,
    kind: Kinds = None,
    only: Only = None,
    clicks: Annotated[bool, typer.Option("--clicks", help="Predict labelled pairs, in place of lists.")] = False,
    ablate: Annotated[bool, typer.Option("--ablate", help="Train again without each part of the model.")] = False,
    graph_test: Annotated[bool, typer.Option("--graph-test", help="Compare a true, a shuffled and no graph.")] = False,
    tune: Annotated[int, typer.Option(metavar="TRIALS", help="Search each network's settings on validation data.")] = 0,
    seeds: Annotated[
        int | None, typer.Option(help="Runs to average. Else 5 splits for clicks, and otherwise 1.")
    ] = None,
    advisor: Annotated[bool, typer.Option("--advisor", help="Simulate conversations, in place of lists.")] = False,
    error_rate: Annotated[
        list[float] | None, typer.Option(help="With --advisor, the share of wrong answers. Else 0.1. Repeatable.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The HTML report. Else report.html in the workspace.")] = None,
    per_learner: Annotated[Path | None, typer.Option(help="Write each learner's figures to this CSV file.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy on held-out activity, beside simple baselines."""
    from studypath.evaluation.terms import ENGINE, THOROUGH_ENGINE

    models = [*(model or [ENGINE]), *([THOROUGH_ENGINE] if effort == "high" else [])]
    design: dict[str, Any] = {"clicks": clicks, "ablate": ablate, "graph_test": graph_test, "tune": tune}
    is_study = any(design.values()) or seeds is not None
    if advisor or error_rate:
        if is_study or any((model, split, test, kind, only, output, per_learner)):
            raise StudypathError("--advisor makes no lists and no report. Its only option is --error-rate.")
        _evaluate_advisor(workspace, error_rate, as_json)
        return
    found: Evaluation | Study
    with opened(workspace) as school, showing_progress() as progress:
        output = output or school.folder / "report.html"
        check_writable(output, per_learner)
        options: dict[str, Any] = {"split": split, "test": test, "test_share": test_share, "k": k}
        options |= {"kind": split_commas(kind), "only": listed_in(only), "progress": progress}
        if is_study:
            found = study = school.research.study(models, seeds=seeds, **design, **options)
        else:
            found = evaluation = school.evaluate(models, **options)
    found.write_report(output)
    if per_learner:
        write_csv(found.per_learner, per_learner)
    if as_json:
        print_json(found.to_dict() | {"report": str(output)})
        return
    if is_study:
        _print_study(study)
    else:
        _print_evaluation(evaluation)
    for note in found.notes:
        say(f"Note: {note}")
    say(f"The report, with {'charts' if is_study else 'slices'} and all intervals, is {output}.")


def _evaluate_advisor(workspace: Path | None, error_rates: list[float] | None, as_json: bool) -> None:
    from studypath.evaluation.advising import ERROR_RATES, HEADER

    with opened(workspace) as school, showing_progress() as progress:
        found = school.research.advisor(error_rates or ERROR_RATES, progress=progress)
    if as_json:
        print_json(found.to_dict())
        return
    print_table(HEADER, found.rows())
    for note in found.notes:
        say(f"Note: {note}")


def _figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def _print_evaluation(evaluation: "Evaluation") -> None:
    from studypath.evaluation.terms import METRICS, label_of, p_value_text

    others = [name for name in METRICS if name not in ("ndcg", "map")]
    overall = evaluation.slices["all"]
    differences = overall.differences
    say(evaluation.verdict)
    print_table(
        (f"At {evaluation.k}", "NDCG", "95% interval", "p", *(METRICS[name].label for name in others)),
        [
            (
                label_of(model),
                _figure(results["ndcg"].value),
                f"{_figure(results['ndcg'].low)}-{_figure(results['ndcg'].high)}",
                p_value_text(differences[model].p_value) if model in differences else "-",
                *(_figure(results[name].value) for name in others),
            )
            for model, results in evaluation.results.items()
        ],
    )
    say(f"Split: {evaluation.split}. Test learners: {overall.learners:,}.")
    say(f"p: a paired test of NDCG against {label_of(overall.best_baseline).lower()}, with Holm's correction.")


def _print_study(study: "Study") -> None:
    from studypath.evaluation.findings import Row
    from studypath.evaluation.terms import p_value_text

    def cells(row: Row) -> Iterator[str]:
        for name, figure in row.results.items():
            yield _figure(figure.value) + (f" ±{row.deviations[name]:.3f}" if name in row.deviations else "")
            if change := row.differences.get(name):
                yield from (_figure(change.value, "+.3f"), p_value_text(change.p_value))
            elif name in study.tested:
                yield from ("-", "-")

    header = [
        title
        for name, term in study.metrics.items()
        for title in ((term.label, "change", "p") if name in study.tested else (term.label,))
    ]
    for table in study.tables:
        say(table.finding)
        print_table((table.title, *header), [(label, *cells(row)) for label, row in table.rows.items()])
        say()
    for tuning in study.tunings:
        given, best = tuning.trials[0], tuning.best
        say(f"Tuning took validation {study.metrics[tuning.metric].label} from {given.score:.4f} to {best.score:.4f}:")
        say(f"  --model {best.model}")
    say(study.method)
    if study.seeds > 1:
        say(f"Means of {study.seeds} seeds, with the standard deviation after ±.")
    say("change and p: against the row that has none, paired by learner, with Holm's correction.")
