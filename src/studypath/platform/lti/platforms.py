"""The platforms that may launch studypath. One is known by its issuer and client id together."""

import json
from typing import Literal

from pydantic import Field

from studypath.platform.bounds import is_row_number
from studypath.platform.errors import Conflict, Forbidden, NotFound
from studypath.platform.lti.addresses import Address, Origin, origin_of
from studypath.platform.lti.shapes import Shape, Text
from studypath.platform.secrets import digest
from studypath.store.database import Connection, Database, Row

Family = Literal["moodle", "canvas", "openedx", "other"]
FAMILIES: dict[Family, str] = {"moodle": "Moodle", "canvas": "Canvas", "openedx": "Open edX", "other": "Another"}

_OWN_ISSUER = ("moodle", "openedx")
"""Each installation of these has its own issuer. Canvas and other hosted platforms share one among their schools."""
_SELECT = "SELECT seq, site, settings FROM lti_platforms"


class Choices(Shape):
    name: Text
    origins: list[Origin] = Field(
        [], max_length=20, description="Who may frame its launches. By default, its own host."
    )
    exports: bool = Field(False, description="The imported exports of its kind of platform came from this one.")
    sis: bool = Field(False, description="Its SIS ids, or the parameters learner_id and course_id, are ids here.")


class Registration(Choices):
    family: Family
    issuer: Text
    client_id: Text
    authorization_url: Address
    keys_url: Address
    deployments: list[Text] = Field([], description="If there is none, that of the first launch is taken.")

    @property
    def claims_plain_ids(self) -> bool:
        """Those that do not say where they are from. Open edX's exports know learners by username."""
        return self.sis or (self.exports and self.family == "openedx")


class Platform(Registration):
    number: int
    site: str = Field(description="Registrations of one installation share it, and with it their people and courses.")

    @property
    def origin(self) -> str:
        """That of the frame which keeps values for us."""
        return origin_of(self.authorization_url)

    @property
    def framers(self) -> list[str]:
        return self.origins or [self.origin]


class Platforms:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Platform]:
        with self._database.connection() as connection:
            return _where(connection, "ORDER BY seq")

    def get(self, number: int) -> Platform:
        with self._database.connection() as connection:
            return _numbered(connection, number)

    def find(self, issuer: str, client_id: str | None) -> Platform:
        """A login may leave out the client id where the issuer has only one."""
        with self._database.connection() as connection:
            found = _where(connection, "WHERE issuer = ?", issuer) if issuer.isprintable() else []
        found = [platform for platform in found if not client_id or platform.client_id == client_id]
        if len(found) > 1:
            raise Forbidden(f"Several platforms are registered as {issuer}, and the login gave no client id.")
        if not found:
            client = f" with the client id {client_id[:255]}" if client_id else ""
            raise Forbidden(f"The platform {issuer[:255]} is not registered{client}.")
        return found[0]

    def add(self, registration: Registration) -> Platform:
        with self._database.transaction(write=True) as connection:
            return add_platform(connection, registration)

    def change(self, number: int, registration: Registration) -> Platform:
        with self._database.transaction(write=True) as connection:
            return _save(connection, number, _numbered(connection, number).site, registration)

    def remove(self, number: int) -> Platform:
        with self._database.transaction(write=True) as connection:
            platform = _numbered(connection, number)
            connection.rows("DELETE FROM lti_platforms WHERE seq = ?", (number,))
            connection.rows("DELETE FROM lti_sessions WHERE platform = ?", (number,))
            for table in ("lti_identities", "lti_contexts"):
                connection.rows(f"DELETE FROM {table} WHERE site NOT IN (SELECT site FROM lti_platforms)")
            return platform

    def require_deployment(self, platform: Platform, deployment: str) -> None:
        if not platform.deployments:
            with self._database.transaction(write=True) as connection:
                platform = _numbered(connection, platform.number)
                taken = platform.model_copy(update={"deployments": platform.deployments or [deployment]})
                platform = _save(connection, platform.number, platform.site, taken)
        if deployment not in platform.deployments:
            raise Forbidden(f"The deployment {deployment} is not among those registered for {platform.name}.")


def add_platform(connection: Connection, registration: Registration) -> Platform:
    return _save(connection, connection.next_number("lti_platforms"), _site_of(connection, registration), registration)


def platform_of(row: Row) -> Platform:
    return Platform.model_validate(json.loads(row[2]) | {"number": row[0], "site": row[1]})


def _site_of(connection: Connection, new: Registration) -> str:
    """It follows from the issuer, so a platform that is reconnected finds its learners. One that moves keeps it."""
    others, client = _where(connection, "ORDER BY seq"), None if new.family in _OWN_ISSUER else new.client_id
    for other in others:
        if client is None and other.family in _OWN_ISSUER and other.issuer == new.issuer:
            return other.site
    site, taken = digest(json.dumps([new.issuer, client]))[:12], {other.site for other in others}
    while site in taken:
        site = digest(site)[:12]
    return site


def _save(connection: Connection, number: int, site: str, given: Registration) -> Platform:
    for other in _where(connection, "WHERE seq <> ?", number):
        if (other.issuer, other.client_id) == (given.issuer, given.client_id):
            raise Conflict(f"That issuer and client id are registered already, as {other.name}.")
        if other.site != site and other.exports and given.exports and other.family == given.family:
            raise Conflict(f"The imported exports belong to {other.name}. Another site's ids would name its people.")
        if other.site != site and other.claims_plain_ids and given.claims_plain_ids:
            raise Conflict(f"Only one platform may be matched by SIS id or username, and {other.name} is.")
    settings = given.model_dump_json(exclude={"number", "site"})
    connection.rows("DELETE FROM lti_platforms WHERE seq = ?", (number,))
    row = number, site, given.issuer, given.client_id, settings
    connection.insert("lti_platforms", ("seq", "site", "issuer", "client_id", "settings"), [row])
    return platform_of((number, site, settings))


def _numbered(connection: Connection, number: int) -> Platform:
    if is_row_number(number) and (found := _where(connection, "WHERE seq = ?", number)):
        return found[0]
    raise NotFound(f"There is no platform number {number}.")


def _where(connection: Connection, condition: str, *values: object) -> list[Platform]:
    return [platform_of(row) for row in connection.rows(f"{_SELECT} {condition}", values)]
