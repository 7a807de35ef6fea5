"""The commands that print lists."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Count, Folder, Json, Kinds, Only, listed_in, opened, split_commas
from studypath.cli.output import print_data, print_json, print_list, print_why_not, say, showing_progress, write_csv
from studypath.cli.pipeline import Scheduler
from studypath.data.output import check_writable
from studypath.errors import StudypathError

if TYPE_CHECKING:
    import polars as pl

    from studypath.serving.results import Recommendations

Tags = Annotated[list[str] | None, typer.Option("--tag", help="Only with this tag. Repeat it to require several.")]
Exclude = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Leave these resources out.")]
Diversity = Annotated[float, typer.Option(help="From 0 (most likely first) to 1 (most varied).")]
Cursor = Annotated[str | None, typer.Option(help="The next page after the one whose --json gave this cursor.")]
Language = Annotated[str, typer.Option(help="The language of the reasons: en or zh.")]
Polish = Annotated[
    str | None, typer.Option(metavar="MODEL", help="Reword the reasons with this chat model: a hub name or a folder.")
]
PolishServer = Annotated[
    str | None, typer.Option(metavar="URL", help="The OpenAI-compatible API that runs the --polish model.")
]


def recommend(
    learner: Annotated[str | None, typer.Argument(help="The learner's id.")] = None,
    history: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Resources taken, oldest first.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="A list for every learner, as CSV.")] = False,
    k: Count = 10,
    kind: Kinds = None,
    tag: Tags = None,
    only: Only = None,
    exclude: Exclude = None,
    diversity: Diversity = 0.0,
    cursor: Cursor = None,
    output: Annotated[Path | None, typer.Option(help="Write learner,rank,resource,score to this CSV file.")] = None,
    why_not: Annotated[str | None, typer.Option(metavar="RESOURCE", help="Say why this is not in the list.")] = None,
    language: Language = "en",
    polish: Polish = None,
    polish_server: PolishServer = None,
    scheduler: Scheduler = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Say what a learner should take next, and why."""
    if everyone == (learner is not None or history is not None) or (everyone and cursor):
        raise StudypathError("Give a learner or --history A,B for one list, or --all alone for everyone's.")
    if why_not is not None and (everyone or output or cursor or diversity or polish):
        raise StudypathError("--why-not does not go with --all, --output, --cursor, --diversity or --polish.")
    if polish and (everyone or output):
        raise StudypathError("--all and --output give no reasons, so there is nothing for --polish to reword.")
    if scheduler and not everyone:
        raise StudypathError("--scheduler goes with --all. One list is made on this machine.")
    with opened(workspace) as school:
        check_writable(output)
        kinds, shortlist, excluded = split_commas(kind), listed_in(only), split_commas(exclude)
        if everyone:
            with showing_progress() as progress:
                table = school.recommend_all(
                    k, kind=kinds, tag=tag, only=shortlist, exclude=excluded, diversity=diversity,
                    scheduler=scheduler, progress=progress,
                )  # fmt: skip
            _deliver(table, output, as_json)
            return
        if why_not is not None:
            answer = school.why_not(
                why_not, learner, k, history=split_commas(history), kind=kinds, tag=tag, only=shortlist,
                exclude=excluded, language=language,
            )  # fmt: skip
            if as_json:
                print_json(answer.to_dict())
            else:
                print_why_not(answer)
            return
        items = school.recommend(
            learner, k, history=split_commas(history), kind=kinds, tag=tag, only=shortlist, exclude=excluded,
            diversity=diversity, cursor=cursor, language=language,
        )  # fmt: skip
        if output is None:
            _show(items, polish, polish_server, as_json)
            return
    import polars as pl

    from studypath.engine.lists import SCHEMA

    rows = [(learner, rank, item.resource, item.score) for rank, item in enumerate(items, 1)]
    _deliver(pl.DataFrame(rows, SCHEMA, orient="row"), output, as_json)


def similar(
    resource: Annotated[str, typer.Argument(help="The resource's id.")],
    k: Count = 10,
    kind: Kinds = None,
    tag: Tags = None,
    only: Only = None,
    exclude: Exclude = None,
    diversity: Diversity = 0.0,
    cursor: Cursor = None,
    language: Language = "en",
    polish: Polish = None,
    polish_server: PolishServer = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """List the resources most like one."""
    with opened(workspace) as school:
        items = school.similar(
            resource, k, kind=split_commas(kind), tag=tag, only=listed_in(only), exclude=split_commas(exclude),
            diversity=diversity, cursor=cursor, language=language,
        )  # fmt: skip
        _show(items, polish, polish_server, as_json)


def _show(items: "Recommendations", polish: str | None, server: str | None, as_json: bool) -> None:
    if polish:
        from studypath.explanations.polish import Polisher

        items = items.polished(Polisher(polish, server))
    elif server:
        raise StudypathError("--polish-server needs --polish MODEL, to name the server's model.")
    if as_json:
        print_json(items.to_dict())
    else:
        print_list(items)


def _deliver(table: "pl.DataFrame", output: Path | None, as_json: bool) -> None:
    if output is None and as_json:
        print_data(table.write_json() + "\n")
        return
    write_csv(table, output)
    if output is not None:
        learners = table["learner"].n_unique()
        if as_json:
            print_json({"output": str(output), "learners": learners, "rows": table.height})
        else:
            say(f"Wrote {table.height:,} recommendations for {learners:,} learners to {output}.")
