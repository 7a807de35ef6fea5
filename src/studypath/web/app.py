"""Puts the web application together."""

import importlib
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from studypath.web.description import describe
from studypath.web.entrance import Entrance
from studypath.web.errors import HANDLERS
from studypath.web.lti.carrying import LaunchedSessions
from studypath.web.routers import MODULES
from studypath.web.routing import GuardedRoute, Router
from studypath.web.site import Options, Site
from studypath.workspace import Workspace


def create_app(workspace: Workspace, options: Options | None = None) -> FastAPI:
    """An ASGI application. The caller closes the workspace."""
    site, found = Site(workspace, options or Options()), routers()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        _refuse_unguarded(app)
        with ExitStack() as running:
            running.callback(lambda: site.workspace.close())
            for service in (service for router in found for service in router.services):
                running.enter_context(service(site))
            yield

    app = FastAPI(
        title="studypath",
        version=version("studypath"),
        summary="Tells a learner what to learn next, and why.",
        openapi_url=None,
        redirect_slashes=False,
        # Its traces would carry addresses, and with them learners' ids, to any collector that the environment names.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
        exception_handlers=HANDLERS,  # type: ignore[arg-type]
    )
    app.state.site = site
    app.openapi = partial(describe, app)  # type: ignore[method-assign]
    for router in found:
        router.install(app, site)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(LaunchedSessions, site=site)
    app.add_middleware(Entrance, site=site)
    return app


def _refuse_unguarded(app: FastAPI) -> None:
    for route in app.routes:
        if not isinstance(route, GuardedRoute) and getattr(route, "path", None) != "/static":
            raise TypeError(f"{route} does not say who may call it. Declare it on a `studypath.web.routing.Router`.")


def routers() -> list[Router]:
    modules = [importlib.import_module(f"studypath.web.{name}") for name in MODULES]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Router)]
    return list(dict.fromkeys(found))
