"""A network's settings, checked and converted from the text that people type."""

import math
from collections.abc import Mapping
from dataclasses import Field, field, fields
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

from studypath.errors import StudypathError

_Number = TypeVar("_Number", int, float)
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_USUAL_RANGES = {"epochs": (1, 10_000), "width": (1, 1024), "batch": (1, 2**20), "dropout": (0, 0.95)}
_ANY_RANGE = 0, 2**31 - 1


def between(default: _Number, low: float, high: float) -> _Number:
    """A field of a `Settings` dataclass that must lie in this range, ends included. Else it must not be negative."""
    return field(default=default, metadata={"range": (low, high)})


def split_model(text: str) -> tuple[str, dict[str, str]]:
    """The name and settings in `updsr:width=64,denoise=false`."""
    name, _, listed = text.partition(":")
    settings: dict[str, str] = {}
    for pair in filter(str.strip, listed.split(",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals and value):
            raise StudypathError(f"Settings are written as in updsr:width=64,denoise=false, but {text!r} has {pair!r}.")
        if key.casefold() in settings:
            raise StudypathError(f"The setting {key!r} is given twice in {text!r}.")
        settings[key.casefold()] = value
    return name.strip().casefold(), settings


def checked(model: str, kind: type, given: Mapping[str, Any]) -> Any:
    """An instance of the dataclass `kind`. Values may be text. Its `__post_init__` may refuse with a ValueError."""
    known, types = {one.name: one for one in fields(kind)}, get_type_hints(kind)
    if unknown := [name for name in given if name not in known]:
        raise StudypathError(f"{model} has no setting {unknown[0]!r}. Its settings are: {', '.join(known)}.")
    try:
        return kind(**{name: _converted(known[name], types[name], value) for name, value in given.items()})
    except ValueError as error:
        raise StudypathError(f"In the settings of {model}, {error}") from None


def _converted(setting: Field[Any], kind: Any, value: Any) -> Any:
    text = str(value).casefold()
    found: object
    if kind is bool:
        found, wanted = _SWITCHES.get(text), "true or false"
    elif get_origin(kind) is Literal:
        choices = {str(choice).casefold(): choice for choice in get_args(kind)}
        found, wanted = choices.get(text), f"one of {', '.join(choices)}"
    elif kind in (int, float):
        low, high = setting.metadata.get("range") or _USUAL_RANGES.get(setting.name, _ANY_RANGE)
        number = _number(kind, value)
        found = number if low <= number <= high else None
        wanted = f"a {'whole ' * (kind is int)}number from {low:,} to {high:,}"
    else:
        return value
    if found is None:
        raise ValueError(f"{setting.name} must be {wanted}, not {value!r}.")
    return found


def _number(kind: type, value: Any) -> float:
    """NaN for anything that is not a number of this kind."""
    if isinstance(value, bool) or not isinstance(value, str | (Integral if kind is int else Real)):
        return math.nan
    try:
        return cast(float, kind(value))
    except ValueError:
        return math.nan
