"""The OpenID Connect exchange by which a platform vouches for a person.

A login stores nothing on the server. The browser keeps a secret, from which the state and the nonce are both derived,
so a signed launch is of no use in any other browser.
"""

import time
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import jwt

from studypath.errors import StudypathError
from studypath.platform.errors import Forbidden
from studypath.platform.lti.keys import ALGORITHM
from studypath.platform.lti.messages import Launch
from studypath.platform.lti.platforms import Platform, Platforms
from studypath.platform.lti.shapes import parsed
from studypath.platform.lti.tickets import add_ticket
from studypath.platform.secrets import digest, new_token
from studypath.store.database import Database

LAUNCH_SECONDS = 600
CLOCK_TOLERANCE = 120
KEY_FETCH_PAUSE = 5.0
"""A launch under an unknown key has the platform's keys fetched again, but no more often than this."""
TIMEOUT = 10


@dataclass(frozen=True)
class Login:
    secret: str = field(default_factory=new_token)

    @property
    def state(self) -> str:
        return digest(f"state {self.secret}")[:32]

    @property
    def nonce(self) -> str:
        return digest(f"nonce {self.secret}")

    def request(self, platform: Platform, launch_url: str, login_hint: str, message_hint: str | None) -> str:
        """Where the browser goes to have the platform sign the launch."""
        query = {
            "scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none",
            "client_id": platform.client_id, "redirect_uri": launch_url, "login_hint": login_hint,
            "state": self.state, "nonce": self.nonce,
        } | ({} if message_hint is None else {"lti_message_hint": message_hint})  # fmt: skip
        return platform.authorization_url + ("&" if "?" in platform.authorization_url else "?") + urlencode(query)


def sender_of(platforms: Platforms, token: str) -> Platform:
    """The platform from which the token claims to come."""
    try:
        claims = jwt.decode(token, options={"verify_signature": False})
    except jwt.PyJWTError:
        raise StudypathError("The platform's launch is not a signed token.") from None
    audience = claims.get("aud")
    only = audience[0] if isinstance(audience, list) and len(audience) == 1 else audience
    return platforms.find(str(claims.get("iss")), str(claims.get("azp") or only))


def accept(database: Database, platform: Platform, token: str, login: Login) -> Launch:
    """Each launch is accepted once, and only from the browser that began it."""
    claims = _verified(platform, token)
    if claims["nonce"] != login.nonce:
        raise Forbidden("This launch was begun in another browser or tab.")
    deadline = int(claims["iat"]) + LAUNCH_SECONDS + CLOCK_TOLERANCE
    if deadline < time.time():
        raise Forbidden("This launch is too old. If that goes on, the platform's clock or ours is wrong.")
    launch = parsed(Launch, claims, "The platform's launch")
    with database.transaction(write=True) as connection:
        if not add_ticket(connection, login.nonce, deadline + CLOCK_TOLERANCE):
            raise Forbidden("This launch has been used already.")
    Platforms(database).require_deployment(platform, launch.deployment)
    return launch


def _verified(platform: Platform, token: str) -> dict[str, Any]:
    try:
        return jwt.decode(
            token, _keys_at(platform.keys_url).get_signing_key_from_jwt(token), [ALGORITHM], issuer=platform.issuer,
            audience=platform.client_id, leeway=CLOCK_TOLERANCE,
            options={"require": ["exp", "iat", "nonce"], "verify_sub": False},
        )  # fmt: skip
    except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, ValueError, OSError):
        raise StudypathError(f"The platform's keys could not be read from {platform.keys_url}.") from None
    except jwt.PyJWTError as error:
        raise Forbidden(f"The platform's launch could not be verified: {str(error)[:200].rstrip('.')}.") from None


@lru_cache(256)
def _keys_at(address: str) -> jwt.PyJWKClient:
    # Firewalls before some platforms turn away Python's own name.
    headers = {"User-Agent": "studypath"}
    return jwt.PyJWKClient(address, headers=headers, timeout=TIMEOUT, cooldown_duration=KEY_FETCH_PAUSE)
