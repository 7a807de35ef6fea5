"""The demo's music course: lessons as text, and pieces as scores that a resources table names."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from studypath.demo.notation import musicxml


def write_scores(folder: Path) -> Iterator[dict[str, Any]]:
    """Yields the course's row and then its parts' rows. Nothing states what they teach: the build finds that."""
    course = tomllib.loads((files("studypath.demo") / "music.toml").read_text(encoding="utf-8"))
    parts, shared = course.pop("parts"), {"tags": "music"}
    yield course | shared | {"kind": "course", "duration": 60 * sum(part["minutes"] for part in parts)}
    for position, part in enumerate(parts, 1):
        row = shared | {
            "id": part["id"],
            "title": part["title"],
            "position": position,
            "duration": 60 * part["minutes"],
        }
        if "score" in part:
            name = f"{part['id']}.musicxml"
            (folder / name).write_bytes(musicxml(title=part["title"], **part["score"]))
            yield row | {"kind": "piece", "file": name}
        else:
            yield row | {"kind": "document", "level": course["level"], "description": " ".join(part["text"].split())}
