"""The command that measures accuracy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from studypath.cli.common import Count, Folder, Json, Kinds, Only, listed_in, opened, split_commas
from studypath.cli.output import print_json, print_table, say, showing_progress, write_csv
from studypath.data.output import check_writable

if TYPE_CHECKING:
    from studypath.evaluation import Evaluation


def evaluate(
    model: Annotated[list[str] | None, typer.Option(help="A scorer, or engine (the default). Repeatable.")] = None,
    split: Annotated[Literal["time", "last"] | None, typer.Option(help="Else time, where there are times.")] = None,
    test: Annotated[Path | None, typer.Option(help="A table of learner and resource to test on instead.")] = None,
    test_share: Annotated[float, typer.Option(help="The share of events after the time split.")] = 0.2,
    k: Count = 10,
    kind: Kinds = None,
    only: Only = None,
    output: Annotated[Path | None, typer.Option(help="The HTML report. Else report.html in the workspace.")] = None,
    per_learner: Annotated[Path | None, typer.Option(help="Write each learner's figures to this CSV file.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy on held-out activity, beside simple baselines."""
    with opened(workspace) as school, showing_progress() as progress:
        output = output or school.folder / "report.html"
        check_writable(output, per_learner)
        evaluation = school.evaluate(
            model or (), split=split, test=test, test_share=test_share, k=k, kind=split_commas(kind),
            only=listed_in(only), progress=progress,
        )  # fmt: skip
    evaluation.write_report(output)
    if per_learner:
        write_csv(evaluation.per_learner, per_learner)
    if as_json:
        print_json(evaluation.to_dict() | {"report": str(output)})
    else:
        _print_evaluation(evaluation)
        say(f"The report, with slices and all intervals, is {output}.")


def _print_evaluation(evaluation: "Evaluation") -> None:
    from studypath.evaluation.terms import METRICS, label_of

    def figure(value: float | None) -> str:
        return "-" if value is None else f"{value:.3f}"

    others = [name for name in METRICS if name not in ("ndcg", "map")]
    say(evaluation.verdict)
    print_table(
        (f"At {evaluation.k}", "NDCG", "95% interval", *(METRICS[name].label for name in others)),
        [
            (
                label_of(model),
                figure(results["ndcg"].value),
                f"{figure(results['ndcg'].low)}-{figure(results['ndcg'].high)}",
                *(figure(results[name].value) for name in others),
            )
            for model, results in evaluation.results.items()
        ],
    )
    say(f"Split: {evaluation.split}. Test learners: {evaluation.slices['all'].learners:,}.")
    for note in evaluation.notes:
        say(f"Note: {note}")
