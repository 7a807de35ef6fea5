"""A case is some named files in one string of bytes, each under a line `-- name --`.

The members of a document that is a ZIP file lie unpacked under its name, as in `a.docx/word/document.xml`, so that
a mutation reaches their XML instead of breaking a checksum.
"""

import io
import re
import zipfile
from collections import defaultdict
from pathlib import Path

Files = dict[str, bytes]

ZIPPED = (".docx", ".pptx", ".ppsx", ".xlsx", ".mxl", ".zip")

_NAME = r"(?!\.\.?/)[^\0-\x1f/]{1,100}"
_HEADING = re.compile(rf"(?:\A|\n)-- ((?:{_NAME}/){{0,9}}{_NAME}) --\n".encode())


def encoded(files: Files) -> bytes:
    return b"\n".join(b"-- %s --\n%s" % (name.encode(), content) for name, content in files.items())


def decoded(case: bytes) -> Files:
    _, *parts = _HEADING.split(case)
    return {name.decode(errors="replace"): content for name, content in zip(parts[::2], parts[1::2], strict=True)}


def zipped(files: Files) -> Files:
    """With each document's members packed again."""
    plain, members = {}, defaultdict(dict)
    for name, content in files.items():
        top, _, inner = name.partition("/")
        if inner and top.endswith(ZIPPED):
            members[top][inner] = content
        else:
            plain[name] = content
    return plain | {name: _archive(inside) for name, inside in members.items()}


def write(files: Files, folder: Path) -> Path:
    """What a user would name: the file if there is only one, or else the folder."""
    files = zipped(files)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / next(iter(files)) if len(files) == 1 else folder


def _archive(members: Files) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member)
    return content.getvalue()
