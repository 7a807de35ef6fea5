"""Checks what platforms and administrators send against a model."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from studypath.errors import StudypathError
from studypath.platform.bounds import NO_NUL

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255, pattern=NO_NUL)]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


_Shape = TypeVar("_Shape", bound=Shape)


def parsed(shape: type[_Shape], given: Any, what: str) -> _Shape:
    try:
        return shape.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(str(part).rpartition("/")[2] for part in fault["loc"])
        cause = fault["msg"].removeprefix("Value error, ")
        raise StudypathError(f"{what} is not valid. {field}{': ' * bool(field)}{cause}.") from None
