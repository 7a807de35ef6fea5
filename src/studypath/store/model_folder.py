"""The files of one built model: every array in one file, which opens with a single memory map, and a JSON index."""

import json
import mmap
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Arrays = dict[str, npt.NDArray[Any]]

ARRAYS_FILE, INDEX_FILE = "arrays.bin", "model.json"

_MAGIC = b"studypath arrays 1\n"
_ALIGNMENT = 64
_PLAIN_KINDS = "biufcSU"
_SAMPLES, _SAMPLE_BYTES = 256, 4096


def write_model(folder: Path, arrays: Mapping[str, npt.NDArray[Any]], manifest: Mapping[str, Any]) -> None:
    """Fill an empty folder, and return once its contents are on disk."""
    layout = {}
    with (folder / ARRAYS_FILE).open("wb") as file:
        file.write(_MAGIC)
        for name, array in arrays.items():
            if array.dtype.kind not in _PLAIN_KINDS:
                raise TypeError(f"The array {name} holds {array.dtype}, not numbers or bytes.")
            file.write(bytes(-file.tell() % _ALIGNMENT))
            layout[name] = {"dtype": array.dtype.str, "shape": array.shape, "offset": file.tell()}
            file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())
    with _map(folder) as content:
        index = {"manifest": manifest, "arrays": layout, "bytes": len(content), "checksum": _checksum(content)}
    with (folder / INDEX_FILE).open("w", encoding="utf-8") as text:
        json.dump(index, text, indent=1)
        text.flush()
        os.fsync(text.fileno())
    sync_folder(folder)


def read_model(folder: Path) -> tuple[Arrays, dict[str, Any]]:
    index = json.loads((folder / INDEX_FILE).read_bytes())
    content = _map(folder)
    if len(content) != index["bytes"] or _checksum(content) != index["checksum"]:
        raise ValueError(f"{ARRAYS_FILE} is not as it was written")
    arrays: Arrays = {}
    for name, entry in index["arrays"].items():
        dtype = np.dtype(entry["dtype"])
        if dtype.kind not in _PLAIN_KINDS:
            raise ValueError(f"{name} is not an array of numbers or bytes")
        arrays[name] = np.ndarray(entry["shape"], dtype, buffer=content, offset=entry["offset"])
    return arrays, index["manifest"]


def sync_folder(folder: Path) -> None:
    """Make the folder's entries durable. Windows cannot open a folder, and journals them itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _map(folder: Path) -> mmap.mmap:
    # Pages are shared as with a read-only map, but Numba would compile every kernel again for read-only arrays.
    with (folder / ARRAYS_FILE).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _checksum(content: mmap.mmap) -> int:
    """Covers a small file whole and a large one in evenly spaced samples, so that opening takes constant time."""
    checksum = 0
    for start in range(0, len(content), max(_SAMPLE_BYTES, len(content) // _SAMPLES)):
        checksum = zlib.crc32(content[start : start + _SAMPLE_BYTES], checksum)
    return checksum
