"""`studypath models`: the versions that are kept, and going back to one."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from studypath.platform.versions import Version


def models(
    rollback: Annotated[bool, typer.Option("--rollback", help="Serve the version before the one in use.")] = False,
    use: Annotated[int | None, typer.Option(metavar="VERSION", help="Serve this version.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """List the models that are kept, with their validation figures, or roll back."""
    if rollback and use is not None:
        raise typer.BadParameter("Give --rollback or --use, not both.")
    with opened(workspace) as school:
        chosen = school.models.rollback() if rollback else None if use is None else school.models.use(use)
        versions = school.models.all()
    if as_json:
        print_json([version.to_dict() for version in versions])
    elif chosen:
        say(f"Version {chosen.number} is now served, until the next build.")
    elif versions:
        header = "Version", "Built", "Held-out steps", "Hit rate@10", "by popularity", "NDCG@10"
        print_table(header, map(_row, versions))
    else:
        say("No model has been built yet. Run `studypath build`.")


def _row(version: "Version") -> list[str]:
    name = f"{version.number}{' (in use)' * version.current}{' (in an experiment)' * version.in_experiment}"
    start = [name, f"{datetime.fromtimestamp(version.published).astimezone():%Y-%m-%d %H:%M}"]
    if (checked := version.validation) is None:
        return [*start, "not recorded" if version.steps is None else "not measured", "", "", ""]
    rates = (f"{figures.hit_rate.value:.1%}" for figures in (checked.model, checked.popularity))
    return [*start, f"{checked.steps:,}", *rates, f"{checked.model.ndcg.value:.3f}"]
