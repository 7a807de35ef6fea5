"""Runs the application on a socket."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import uvicorn

from studypath.errors import StudypathError
from studypath.web.app import create_app
from studypath.web.site import Options
from studypath.web.warming import kept_warm
from studypath.workspace import Workspace


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise StudypathError(f"Cannot listen on {host}, port {port}: {cause}. Try another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def local_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def as_public_url(text: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not set("@?#") & set(text):
            return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
    raise StudypathError(f"The public address must look like https://learn.example.edu, and {text!r} does not.")


@contextmanager
def prepared(workspace: Workspace, options: Options, proxies: str) -> Iterator[uvicorn.Server]:
    """A server that is ready for its first request. Only `proxies` are believed about who their clients are."""
    app = create_app(workspace, options)
    app.openapi()
    config = uvicorn.Config(
        app,
        # Addresses hold learners' ids, so none is logged.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        proxy_headers=options.public_url is not None,
        forwarded_allow_ips=proxies,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
    with kept_warm(app.state.site):
        yield uvicorn.Server(config)
