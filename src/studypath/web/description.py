"""The API's OpenAPI description, and the same arranged for people to read."""

from typing import Any, NamedTuple

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from studypath.web.access import Access
from studypath.web.routing import GuardedRoute

Schema = dict[str, Any]

_DEEPEST = 3
_KEY = {"type": "http", "scheme": "bearer", "description": "An API key, from `studypath key create`."}


class Field(NamedTuple):
    name: str
    type: str
    required: bool
    description: str


class Operation(NamedTuple):
    method: str
    path: str
    description: str
    access: str
    tables: dict[str, list[Field]]


def describe(app: FastAPI) -> Schema:
    if app.openapi_schema is None:
        whole = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
        whole["components"]["securitySchemes"] = {"key": _KEY}
        for route in app.routes:
            if isinstance(route, GuardedRoute) and route.include_in_schema:
                access = route.declared.access
                security = [] if access is Access.PUBLIC else [{"key": list[str]()}]
                operation = whole["paths"][route.path_format][route.declared.method.lower()]
                operation |= {"security": security, "x-access": access.value}
        app.openapi_schema = whole
    return app.openapi_schema


def sections(whole: Schema) -> dict[str, list[Operation]]:
    found: dict[str, list[Operation]] = {}
    for path, methods in whole["paths"].items():
        for method, one in methods.items():
            tables = {title: fields for title, fields in _tables(one, whole["components"]["schemas"]).items() if fields}
            operation = Operation(method.upper(), path, one.get("description", one["summary"]), one["x-access"], tables)
            found.setdefault(one["tags"][0], []).append(operation)
    return found


def _tables(operation: Schema, named: dict[str, Schema]) -> dict[str, list[Field]]:
    def within(message: Schema) -> list[Field]:
        first: Schema = next(iter(message.get("content", {}).values()), {})
        return _fields(first.get("schema", {}), named)

    parameters = [
        _field(one["name"] + " (header)" * (one["in"] == "header"), one["schema"], one.get("required", False), named)
        for one in operation.get("parameters", ())
    ]
    answer: Schema = next((one for status, one in operation["responses"].items() if status.startswith("2")), {})
    return {"Parameters": parameters, "Body": within(operation.get("requestBody", {})), "Answer": within(answer)}


def _fields(schema: Schema, named: dict[str, Schema], prefix: str = "") -> list[Field]:
    """Nested fields get dotted names."""
    schema = _options(schema, named)[0]
    if "items" in schema:
        return _fields(schema["items"], named, f"{prefix.removesuffix('.')}[].")
    fields = []
    for name, inner in schema.get("properties", {}).items():
        fields.append(_field(prefix + name, inner, name in schema.get("required", ()), named))
        if prefix.count(".") + 1 < _DEEPEST:
            fields += _fields(inner, named, f"{prefix}{name}.")
    return fields


def _field(name: str, schema: Schema, required: bool, named: dict[str, Schema]) -> Field:
    default = "" if schema.get("default") in (None, "") else f" Default: {str(schema['default']).lower()}."
    return Field(name, _type(schema, named), required, (schema.get("description", "") + default).strip())


def _type(schema: Schema, named: dict[str, Schema]) -> str:
    def of(one: Schema) -> str:
        if "enum" in one:
            return ", ".join(map(str, one["enum"]))
        return f"list of {_type(one['items'], named)}" if one.get("items") else one.get("type", "any")

    return " or ".join(dict.fromkeys(map(of, _options(schema, named))))


def _options(schema: Schema, named: dict[str, Schema]) -> list[Schema]:
    """What a value may be, besides null."""
    if "$ref" in schema:
        return _options(named[schema["$ref"].rpartition("/")[2]], named)
    options = [one for one in schema.get("anyOf", ()) if one.get("type") != "null"]
    return [inner for one in options for inner in _options(one, named)] or [schema]
