"""The commands that give access to the server. Whoever can run them already holds its data."""

from typing import TYPE_CHECKING, Annotated

import typer

from studypath.cli.common import Folder, Json, command_group, opened, split_commas
from studypath.cli.output import print_json, say
from studypath.cli.serve import HOST, PORT
from studypath.errors import StudypathError

if TYPE_CHECKING:
    from studypath.platform.accounts import Account
    from studypath.workspace import Workspace

accounts = command_group("Add people, and give them links to sign in.")
keys = command_group("Create and revoke API keys.")

Name = Annotated[str, typer.Argument(help="What the person signs in with.")]
Address = Annotated[str, typer.Option("--url", envvar="STUDYPATH_PUBLIC_URL", help="The server's address.")]
_USUAL_ADDRESS = f"http://{HOST}:{PORT}"


@accounts.command()
def add(
    name: Name,
    role: Annotated[str, typer.Option(help="learner, teacher or admin.")] = "learner",
    learner: Annotated[str | None, typer.Option(help="Their id in the tables. For a learner, by default NAME.")] = None,
    course: Annotated[list[str] | None, typer.Option(metavar="A,B", help="A teacher's courses.")] = None,
    url: Address = _USUAL_ADDRESS,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Add an account, and print the one-time link with which its owner chooses a password."""
    with opened(workspace) as school:
        account = school.accounts.create(name, role, learner, split_commas(course))
        school.accounts.audit.add(None, "account.create", account=account.number, role=account.role)
        _print_link(school, account, url, as_json)


@accounts.command()
def link(name: Name, url: Address = _USUAL_ADDRESS, workspace: Folder = None, as_json: Json = False) -> None:
    """Print a new one-time link, for someone who has lost their password."""
    with opened(workspace) as school:
        account = _named(school, name)
        school.accounts.audit.add(None, "account.link", account=account.number)
        _print_link(school, account, url, as_json)


@accounts.command("list")
def list_accounts(workspace: Folder = None, as_json: Json = False) -> None:
    """List the accounts."""
    with opened(workspace) as school:
        found = school.accounts.all(2**31)
    if as_json:
        print_json([account.to_dict() for account in found])
        return
    for account in found:
        state = ", disabled" if not account.active else "" if account.has_password else ", no password"
        say(f"{account.name} ({account.role}{state})")
    if not found:
        say("There are no accounts yet.")


@keys.command()
def create(
    name: Annotated[str, typer.Argument(help="What will use it.")],
    role: Annotated[str | None, typer.Option(help="service, the default, acts for any learner; or admin.")] = None,
    account: Annotated[str | None, typer.Option(help="Act as this person instead.")] = None,
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Create a key and print it. It cannot be shown again."""
    with opened(workspace) as school:
        owner = None if account is None else _named(school, account).number
        key, secret = school.accounts.keys.create(name, role or (None if owner else "service"), owner)
        school.accounts.audit.add(None, "key.create", key=key.number, role=key.role)
    if as_json:
        print_json(key.to_dict() | {"key": secret})
    else:
        say(secret)


@keys.command("list")
def list_keys(workspace: Folder = None, as_json: Json = False) -> None:
    """List the keys, without their secrets."""
    with opened(workspace) as school:
        found = school.accounts.keys.all()
    if as_json:
        print_json([key.to_dict() for key in found])
        return
    for key in found:
        say(f"{key.number:>3}. {key.name} ({key.role}{', revoked' if key.revoked else ''})")
    if not found:
        say("There are no keys yet.")


@keys.command()
def revoke(
    number: Annotated[int, typer.Argument(help="As `key list` shows it.")],
    workspace: Folder = None,
    as_json: Json = False,
) -> None:
    """Make a key useless from the next request on."""
    with opened(workspace) as school:
        school.accounts.keys.revoke(number)
        school.accounts.audit.add(None, "key.revoke", key=number)
    if as_json:
        print_json({"revoked": number})
    else:
        say(f"Key {number} is revoked.")


def _named(school: "Workspace", name: str) -> "Account":
    account = school.accounts.named(name)
    if account is None or not account.active:
        raise StudypathError(f"There is no active account named {name!r}. `studypath account list` shows them all.")
    return account


def _print_link(school: "Workspace", account: "Account", url: str, as_json: bool) -> None:
    from studypath.platform.signing_in import new_link

    link = f"{url.rstrip('/')}/welcome?token={new_link(school.accounts, account.number)}"
    if as_json:
        print_json(account.to_dict() | {"link": link})
    else:
        say(f"{account.name} can choose a password with this link, once, within a day:")
        say(f"  {link}")
