"""The command line: thin callers of `Workspace`. Heavy modules load inside commands, so that help is instant."""

import gc
import sys

from studypath.cli import (
    access,
    backup,
    catalogue,
    chat,
    demo,
    evaluation,
    export,
    graph,
    learner,
    link,
    listen,
    lists,
    match,
    models,
    path,
    piece,
    pipeline,
    query,
    rights,
    serve,
)
from studypath.cli.common import app
from studypath.errors import StudypathError

for command in (
    demo.demo,
    pipeline.ingest,
    pipeline.build,
    pipeline.update,
    models.models,
    lists.recommend,
    lists.similar,
    path.path,
    chat.chat,
    match.match,
    query.query,
    piece.piece,
    listen.listen,
    link.link,
    catalogue.record,
    catalogue.edit,
    evaluation.evaluate,
    export.export,
    rights.retention,
    backup.backup,
    backup.restore,
    serve.serve,
):
    app.command()(command)
app.add_typer(graph.commands, name="graph")
app.add_typer(learner.commands, name="learner")
app.add_typer(access.accounts, name="account")
app.add_typer(access.keys, name="key")


def main() -> None:
    # Importing Numba makes so many objects that the default threshold spends a tenth of a second on collecting.
    gc.set_threshold(100_000)
    try:
        app()
    except StudypathError as error:
        sys.exit(f"Error: {error}")
    finally:
        # This spares the exit a collection. Triton, which PyTorch loads, would list each object left over as a leak.
        if "triton" not in sys.modules:
            gc.freeze()
