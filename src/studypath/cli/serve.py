"""The command that serves the web app and the API."""

from typing import Annotated

import typer

from studypath.cli.common import Folder, opened


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000, host: str = "127.0.0.1", workspace: Folder = None
) -> None:
    """Serve the web app and the REST API."""
    import uvicorn

    from studypath.web.app import create_app

    with opened(workspace, create=True) as school:
        uvicorn.run(create_app(school), host=host, port=port, access_log=False)
