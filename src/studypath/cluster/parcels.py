"""Objects in files of the scratch folder, with their arrays laid out so that a reader can map them.

They are pickles, as all that Dask sends is, and never outlive their run.
"""

import mmap
import pickle
from dataclasses import fields, is_dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from studypath.cluster.scratch import new_path, writing_in

_ALIGNMENT = 64
_FOOTER = 8
"""The bytes at the end that say where the index starts."""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A dataclass travels as its arguments. What it has cached may hold locks, or be keyed by address."""
        if is_dataclass(value) and not isinstance(value, type):
            return _made, (
                type(value),
                {field.name: getattr(value, field.name) for field in fields(value) if field.init},
            )
        return super().reducer_override(value)


def _made(kind: type, arguments: dict[str, Any]) -> object:
    return kind(**arguments)


def write_parcel(folder: Path, value: object) -> Path:
    buffers: list[pickle.PickleBuffer] = []
    _Pickler(pickled := BytesIO(), 5, buffers.append).dump(value)
    path, spans = new_path(folder, ".parcel"), []
    with writing_in(folder), path.open("wb") as file:
        for content in (pickled.getbuffer(), *(buffer.raw() for buffer in buffers)):
            file.write(bytes(-file.tell() % _ALIGNMENT))
            spans.append(slice(file.tell(), file.tell() + len(content)))
            file.write(content)
        file.write(pickle.dumps(spans) + file.tell().to_bytes(_FOOTER))
    return path


def map_parcel(path: Path) -> Any:
    """The workers of one machine share the pages of its arrays."""
    # Numba would compile every kernel again for the arrays of a read-only map.
    with path.open("rb") as file:
        return _opened(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)))


def read_parcel(path: Path) -> Any:
    """What it gives no longer needs the file."""
    return _opened(np.fromfile(path, np.uint8).data)


def _opened(content: memoryview) -> Any:
    pickled, *buffers = (content[span] for span in pickle.loads(content[int.from_bytes(content[-_FOOTER:]) :]))
    return pickle.loads(pickled, buffers=buffers)
