"""Fitted objects to named arrays and back, with no pickle.

A packed object is a dataclass whose fields are arrays, JSON values, other such dataclasses, or string-keyed
dictionaries of any of these. Only classes that the caller allows are ever rebuilt.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studypath.data.stored_lists import StoredList, encoded

LONG_LIST = 20_000
"""From this length a list is read an item at a time."""


def pack(root: object, prefix: str = "") -> tuple[dict[str, NDArray[Any]], Any]:
    """The arrays inside `root`, and a JSON layout that says how they fit together."""
    arrays: dict[str, NDArray[Any]] = {}
    names: dict[int, str] = {}

    def store(array: NDArray[Any]) -> str:
        if id(array) not in names:
            names[id(array)] = f"{prefix}{len(arrays)}"
            arrays[names[id(array)]] = array
        return names[id(array)]

    def describe(value: object) -> Any:
        if isinstance(value, np.ndarray):
            return {"array": store(value)}
        if isinstance(value, list | StoredList):
            if len(value) >= LONG_LIST:
                return {part: store(array) for part, array in encoded(value).items()}
            return {"list": store(np.frombuffer(json.dumps(list(value)).encode(), np.uint8))}
        if isinstance(value, dict):
            return {"dict": {key: describe(item) for key, item in value.items()}}
        if is_dataclass(value):
            parts = {field.name: describe(getattr(value, field.name)) for field in fields(value) if field.init}
            return {"class": type(value).__name__, "fields": parts}
        return value

    return arrays, describe(root)


def unpack(arrays: Mapping[str, NDArray[Any]], layout: Any, allowed: Iterable[type]) -> Any:
    classes = {cls.__name__: cls for cls in allowed}

    def rebuild(part: Any) -> Any:
        match part:
            case {"array": name}:
                return arrays[name]
            case {"list": name, "ends": ends}:
                return StoredList(arrays[name], arrays[ends], arrays.get(part.get("places")))
            case {"list": name}:
                return json.loads(arrays[name].tobytes())
            case {"dict": items}:
                return {key: rebuild(item) for key, item in items.items()}
            case {"class": name, "fields": parts}:
                return classes[name](**{key: rebuild(item) for key, item in parts.items()})
        return part

    return rebuild(layout)


def array_names(layout: Any) -> Iterator[str]:
    match layout:
        case {"array": _} | {"list": _}:
            yield from layout.values()
        case {"dict": parts} | {"fields": parts}:
            for part in parts.values():
                yield from array_names(part)
