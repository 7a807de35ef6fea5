"""The fields of Caliper's messages that are of use. No others are ever decoded."""

from typing import Any

from msgspec import Raw, Struct, field


class Canvas(Struct, gc=False):
    asset_name: str | None = None
    real_user_id: Any = None


class Details(Struct, rename="camel", gc=False):
    """The extensions that Open edX, UC San Diego's converter for it, and Canvas add."""

    id: Any = None
    new_time: Any = None
    old_time: Any = field(default=None, name="old_time")
    is_part_of: "Thing" = None
    assignee: "Thing" = None
    assignable: "Thing" = None
    transformer_version: Any = None
    canvas: Canvas | None = field(default=None, name="com.instructure.canvas")


class Entity(Struct, rename="camel", gc=False):
    id: str | None = None
    type: str | None = None
    old_id: str | None = field(default=None, name="@id")
    old_type: str | None = field(default=None, name="@type")
    name: str | None = None
    duration: str | float | None = None
    current_time: str | float | None = None
    assignee: "Thing" = None
    assignable: "Thing" = None
    score: "Entity | float | None" = None
    score_given: float | None = None
    max_score: float | None = None
    roles: list[str] | None = None
    search_terms: str | None = None
    query: "Thing" = None
    extensions: Details | list[Raw] | None = None


Thing = Entity | str | None
"""An entity may be given by its id alone."""


class Message(Struct, rename="camel", gc=False):
    id: str | None = None
    type: str | None = None
    action: str | None = None
    event_time: str | None = None
    actor: Raw = Raw()
    object: Raw = Raw()
    target: Thing = None
    generated: Thing = None
    group: Raw = Raw()
    membership: Raw = Raw()
    extensions: Details | list[Raw] | None = None
    old_type: str | None = field(default=None, name="@type")
    data: Raw = Raw()
    """Only an envelope has this."""
