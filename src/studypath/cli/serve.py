"""The command that serves the web app and the API."""

import os
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, opened
from studypath.cli.output import print_json, say
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from socket import socket

    from studypath.web.site import Options
    from studypath.workspace import Workspace

HOST, PORT = "127.0.0.1", 8000


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = PORT,
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets in other machines.")] = HOST,
    public_url: Annotated[
        str | None,
        typer.Option(envvar="STUDYPATH_PUBLIC_URL", metavar="URL", help="The address of the HTTPS proxy in front."),
    ] = None,
    proxy: Annotated[str, typer.Option(metavar="A,B", help="The addresses that the proxy connects from.")] = HOST,
    rate: Annotated[float, typer.Option(min=50, help="Requests a second for each key.")] = 5000,
    upload_mb: Annotated[int, typer.Option(min=1, help="The largest upload.")] = 2048,
    demo: Annotated[bool, typer.Option("--demo", help="Let a visitor try each role in the demo's workspace.")] = False,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Serve the web app and the REST API."""
    from studypath.web.server import as_public_url, is_loopback, listen
    from studypath.web.site import Options

    public_url = as_public_url(public_url) if public_url else None
    with listen(host, port) as listener, opened(workspace, create=not demo) as school:
        people = _demo_people(school) if demo else {}
        options = Options(public_url, is_loopback(listener), upload_mb * 2**20, rate, people)
        _run(school, listener, options, proxy, as_json)


def show_demo(school: "Workspace") -> None:
    from studypath.web.server import listen
    from studypath.web.site import Options

    try:
        listener = listen(HOST, PORT)
    except StudypathError:
        listener = listen(HOST, 0)
    with listener:
        _run(school, listener, Options(demo=_demo_people(school)), HOST, False)


def person_present() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")


def _demo_people(school: "Workspace") -> dict[str, str]:
    from studypath.demo.people import TABLES, add_people

    if not (school.folder / TABLES).is_dir():
        raise StudypathError(f"--demo is only for the workspace that `studypath demo` makes, not {school.folder}.")
    return add_people(school)


def _run(school: "Workspace", listener: "socket", options: "Options", proxies: str, as_json: bool) -> None:
    from studypath.platform.signing_in import awaited_administrator
    from studypath.web.server import local_address, prepared

    address, accounts = options.public_url or local_address(listener), school.accounts
    first = accounts.named(next(iter(options.demo))) if options.demo else awaited_administrator(accounts)
    page = "demo" if options.demo else "welcome"
    # Earlier links stay good, since another server may just have printed one. Choosing a password ends them all.
    link = f"{address}/{page}?token={accounts.links.issue(first.number)}" if first else None
    with suppress(KeyboardInterrupt), prepared(school, options, proxies) as server:
        _announce(school, options, address, link, as_json)
        server.run([listener])


def _announce(school: "Workspace", options: "Options", address: str, link: str | None, as_json: bool) -> None:
    if not options.loopback and not options.https:
        print("Warning: passwords and keys will cross the network unencrypted. See --public-url.", file=sys.stderr)
    if as_json:
        print_json({"url": address, "link": link})
    else:
        say(f"Serving {school.folder} at {address}, with its API at {address}/api/v1/docs. Ctrl+C stops it.")
        if link:
            say("This link signs you in, once:" if options.demo else "To become its administrator, open this link:")
            say(f"  {link}")
        sys.stdout.flush()
    if link and options.demo and not as_json and person_present():
        _open_in_browser(link)


def _open_in_browser(link: str) -> None:
    """Without a desktop, a text browser would take over the terminal and use up the link."""
    import webbrowser

    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
