"""What each resource's file holds besides text, as JSON values by name."""

import json
from collections.abc import Mapping
from typing import Any

from studypath.data.segments import LEVEL
from studypath.store.database import Connection, quoted
from studypath.store.transaction import Transaction

_LEVEL = f"""
    coalesce(level, (SELECT replace(value, '"', '') FROM traits WHERE resource = resources.seq AND name = '{LEVEL}'))
"""
_OF_RESOURCE = "SELECT name, value FROM traits WHERE resource = (SELECT seq FROM resources WHERE id = ?) ORDER BY seq"
_BY_NAME = "SELECT id, value FROM traits JOIN resources ON resources.seq = resource WHERE name = ? ORDER BY resource"


def with_estimated_level(query: str) -> str:
    """A query of resources, with the estimate where no level is stated.

    The estimate is never written to the resource, so it cannot be mistaken for a teacher's word.
    """
    return query.replace(quoted(["level"]), _LEVEL)


def of_resource(connection: Connection, resource: str) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in connection.rows(_OF_RESOURCE, (resource,))}


def by_name(connection: Connection, name: str) -> dict[str, Any]:
    return {resource: json.loads(value) for resource, value in connection.rows(_BY_NAME, (name,))}


def replace(transaction: Transaction, resource: str, traits: Mapping[str, Any]) -> bool:
    connection = transaction.connection
    encoded = {name: json.dumps(value, separators=(",", ":")) for name, value in traits.items()}
    if dict(connection.rows(_OF_RESOURCE, (resource,))) == encoded:
        return False
    number = transaction.numbers("resources", [resource])[resource]
    connection.rows("DELETE FROM traits WHERE resource = ?", (number,))
    rows = [(seq, number, *trait) for seq, trait in enumerate(encoded.items(), connection.next_number("traits"))]
    connection.insert("traits", ("seq", "resource", "name", "value"), rows)
    transaction.touch(number)
    return True
