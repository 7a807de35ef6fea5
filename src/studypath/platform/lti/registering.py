"""Dynamic registration, which only the holder of an administrator's one-time link can begin."""

import json
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from pydantic import Field

from studypath.errors import StudypathError
from studypath.platform.credentials import LINK_SECONDS
from studypath.platform.errors import NotFound
from studypath.platform.lti.addresses import Address, origin_of
from studypath.platform.lti.configuration import TOOL_CLAIM, Tool
from studypath.platform.lti.launches import TIMEOUT
from studypath.platform.lti.platforms import FAMILIES, Choices, Platform, Registration, add_platform
from studypath.platform.lti.shapes import Shape, Text, parsed
from studypath.platform.lti.tickets import add_ticket, invitation_of, remove_ticket
from studypath.platform.secrets import new_token
from studypath.store.database import Database

_MOST_BYTES = 2**20
_SPENT = "This registration link has been used, or has expired. Ask studypath's administrator for another."


class Initiation(Shape):
    """What the platform adds to the link."""

    openid_configuration: Address
    registration_token: str = Field("", pattern=r"^[!-~]*$")


class _Product(Shape):
    product_family_code: str = ""


class _Configuration(Shape):
    issuer: Address
    authorization_endpoint: Address
    registration_endpoint: Address
    jwks_uri: Address
    product: _Product = Field(_Product(), validation_alias="https://purl.imsglobal.org/spec/lti-platform-configuration")


class _Deployed(Shape):
    deployment_id: Text | None = None


class _Client(Shape):
    client_id: Text
    tool: _Deployed = Field(_Deployed(), validation_alias=TOOL_CLAIM)


def invite(database: Database, choices: Choices) -> str:
    token = new_token()
    with database.transaction(write=True) as connection:
        add_ticket(connection, token, time.time() + LINK_SECONDS, choices.model_dump_json())
    return token


def invited(database: Database, token: str) -> Choices:
    with database.connection() as connection:
        if invitation := invitation_of(connection, token):
            return Choices.model_validate_json(invitation)
    raise NotFound(_SPENT)


def register(database: Database, tool: Tool, token: str, initiation: Initiation) -> Platform:
    """The link is spent only if this succeeds."""
    choices, home = invited(database, token), origin_of(initiation.openid_configuration)
    found = _ask(initiation.openid_configuration, initiation.registration_token)
    platform = parsed(_Configuration, found, "The platform's configuration")
    family = next((name for name in FAMILIES if name in platform.product.product_family_code.lower()), "other")
    # Every hosted Canvas has one issuer, which is none of their addresses.
    if family != "canvas" and origin_of(platform.issuer) != home:
        raise StudypathError(f"The platform at {home} claims to be {platform.issuer}.")
    answer = _ask(platform.registration_endpoint, initiation.registration_token, tool.for_registration(family))
    client = parsed(_Client, answer, "The platform's answer")
    registration = Registration.model_validate(choices.model_dump() | {
        "family": family, "issuer": platform.issuer, "client_id": client.client_id, "keys_url": platform.jwks_uri,
        "authorization_url": platform.authorization_endpoint, "origins": choices.origins or [home],
        "deployments": list(filter(None, [client.tool.deployment_id])),
    })  # fmt: skip
    with database.transaction(write=True) as connection:
        if not remove_ticket(connection, token):
            raise NotFound(_SPENT)
        return add_platform(connection, registration)


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would take the platform's token to an address that nobody has checked."""

    def redirect_request(self, *arguments: Any, **more: Any) -> None:
        return None


def _ask(address: str, bearer: str, body: dict[str, Any] | None = None) -> Any:
    headers = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "studypath"}
    headers |= {"Authorization": f"Bearer {bearer}"} if bearer else {}
    request = Request(address, None if body is None else json.dumps(body).encode(), headers)
    try:
        with build_opener(_NoRedirects).open(request, timeout=TIMEOUT) as response:
            return json.loads(response.read(_MOST_BYTES))
    except HTTPError as error:
        error.close()
        cause = f"answered with status {error.code}"
    except (OSError, HTTPException):
        cause = "cannot be reached from studypath's server"
    except (ValueError, RecursionError):
        cause = "did not answer in JSON"
    raise StudypathError(f"The platform at {address.partition('?')[0]} {cause}.")
