"""The files of one built model: every array in one file, which opens with a single memory map, and a JSON index.

Both are written once, into a new folder, and never changed: other processes have the arrays in their memory maps.
"""

import json
import mmap
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from studypath.store.durable import sync_folder

Arrays = dict[str, npt.NDArray[Any]]
Stamp = list[int]
"""A file's size, times and inode. One of them changes whenever anything writes to it."""

ARRAYS_FILE, INDEX_FILE = "arrays.bin", "model.json"
VERDICT_FILE = "checked.json"
"""The stamp that the arrays had when they were last read whole, and the checksum that they had then."""

_MAGIC = b"studypath arrays 1\n"
_ALIGNMENT = 64
_PLAIN_KINDS = "biufcSU"
_SAMPLES, _SAMPLE_BYTES = 256, 4096
_BLOCK_BYTES = 2**20


def write_model(folder: Path, arrays: Mapping[str, npt.NDArray[Any]], manifest: Mapping[str, Any]) -> None:
    """Fill an empty folder, and return once its contents are on disk."""
    layout = {}
    with (folder / ARRAYS_FILE).open("xb") as file:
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
    index["whole"] = _whole_checksum(folder, again=True)
    index["seal"] = _seal(json.loads(json.dumps(index)))
    with (folder / INDEX_FILE).open("x", encoding="utf-8") as text:
        json.dump(index, text, indent=1)
        text.flush()
        os.fsync(text.fileno())
    sync_folder(folder)


def read_model(folder: Path, *, thorough: bool = False) -> tuple[Arrays, dict[str, Any]]:
    """The arrays are read whole only if their stamp has changed, or with `thorough`, which finds a disk's decay too."""
    index = json.loads((folder / INDEX_FILE).read_bytes())
    # Release 0.2.0 wrote neither a seal nor a checksum of the whole.
    if index.pop("seal", None) not in (None, _seal(index)):
        raise ValueError(f"{INDEX_FILE} is not as it was written")
    content = _map(folder)
    if (
        len(content) != index["bytes"]
        or _checksum(content) != index["checksum"]
        or ("whole" in index and _whole_checksum(folder, again=thorough) != index["whole"])
    ):
        raise ValueError(f"{ARRAYS_FILE} is not as it was written")
    arrays: Arrays = {}
    for name, entry in index["arrays"].items():
        dtype = np.dtype(entry["dtype"])
        if dtype.kind not in _PLAIN_KINDS:
            raise ValueError(f"{name} is not an array of numbers or bytes")
        arrays[name] = np.ndarray(entry["shape"], dtype, buffer=content, offset=entry["offset"])
    return arrays, index["manifest"]


def stamp_of(path: str | Path) -> Stamp | None:
    """None if the file cannot be found. The device is left out, since machines that share a folder differ in it."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _map(folder: Path) -> mmap.mmap:
    # Pages are shared as with a read-only map, but Numba would compile every kernel again for read-only arrays.
    with (folder / ARRAYS_FILE).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)


def _seal(index: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(index).encode())


def _whole_checksum(folder: Path, *, again: bool) -> int:
    """It is remembered for every process, right or wrong, so that a damaged model is as quick to refuse."""
    stamp, verdict = stamp_of(folder / ARRAYS_FILE), folder / VERDICT_FILE
    with suppress(OSError, ValueError, TypeError):
        stamped, checksum, seal = json.loads(verdict.read_bytes())
        if not again and stamped == stamp and seal == _seal({"whole": checksum}):
            return checksum
    checksum = 0
    # Not through the map, where a bad sector would kill the process.
    with (folder / ARRAYS_FILE).open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    # A verdict that is torn, or cannot be saved, costs only another reading.
    with suppress(OSError):
        verdict.write_text(json.dumps([stamp, checksum, _seal({"whole": checksum})]))
    return checksum


def _checksum(content: mmap.mmap) -> int:
    """Covers a small file whole and a large one in evenly spaced samples, so that opening takes constant time."""
    checksum = 0
    for start in range(0, len(content), max(_SAMPLE_BYTES, len(content) // _SAMPLES)):
        checksum = zlib.crc32(content[start : start + _SAMPLE_BYTES], checksum)
    return checksum
