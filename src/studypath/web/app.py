"""Puts the web application together."""

import importlib
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from studypath.web.errors import HANDLERS
from studypath.web.headers import SafeHeaders
from studypath.web.routers import MODULES
from studypath.web.routing import API, Router
from studypath.web.site import Options, Site
from studypath.workspace import Workspace


def create_app(workspace: Workspace, options: Options | None = None) -> FastAPI:
    """An ASGI application. The caller closes the workspace."""
    site, routers = Site(workspace, options or Options()), _routers()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as running:
            for service in (service for router in routers for service in router.services):
                running.enter_context(service(site))
            yield

    app = FastAPI(
        title="studypath",
        openapi_url=f"{API}/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers=HANDLERS,  # type: ignore[arg-type]
    )
    app.state.site = site
    for router in routers:
        router.install(app, site)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(SafeHeaders, site=site)
    return app


def _routers() -> list[Router]:
    modules = [importlib.import_module(f"studypath.web.{name}") for name in MODULES]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Router)]
    return list(dict.fromkeys(found))
