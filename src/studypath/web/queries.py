"""Reads a query string into a model, for a route too busy for FastAPI to inspect each field on each request."""

from typing import Any, Generic, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

_Model = TypeVar("_Model", bound=BaseModel)


class QueryReader(Generic[_Model]):
    """For a model whose fields are all optional."""

    def __init__(self, model: type[_Model]) -> None:
        self._model = model
        fields = model.model_json_schema()["properties"]
        self._lists = {name for name, field in fields.items() if any("items" in one for one in field.get("anyOf", ()))}
        self.parameters = [
            {"name": name, "in": "query", "description": field["description"], "schema": field}
            for name, field in fields.items()
        ]
        """For the OpenAPI description."""

    def read(self, request: Request) -> _Model:
        given = request.query_params
        values: dict[str, Any] = {name: given.getlist(name) if name in self._lists else given[name] for name in given}
        try:
            return self._model.model_validate(values)
        except ValidationError as error:
            raise RequestValidationError([one | {"loc": ("query", *one["loc"])} for one in error.errors()]) from None
