"""Notes where each lecture's file lies, so that it can be shown to learners, and finds it again."""

import shutil
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path

from studypath.data.records import Resource
from studypath.errors import StudypathError
from studypath.ingest.lectures.grouping import Lecture
from studypath.ingest.lectures.outline import files_on_disk
from studypath.ingest.lectures.reading import Result
from studypath.ingest.lectures.rows import real
from studypath.store import Store, locations


def note_locations(
    store: Store, results: Mapping[Lecture, Result], rows: Mapping[str, Lecture], unpacked: Sequence[Path]
) -> None:
    """Files stay where they are, except those in the `unpacked` folders, which are about to go."""
    by_digest = {result.digest: lecture for lecture, result in results.items() if result.content}
    if not by_digest:
        return
    arranged = {id: by_digest.get(origin["digest"]) for id, origin in store.origins().items()}
    home, paths = real(store.folder), {}
    for id, lecture in (arranged | dict(rows)).items():
        if lecture and results[lecture].content:
            path = real(lecture.file.path)
            if any(path.is_relative_to(real(folder)) for folder in unpacked):
                path = _copied(path, home / "files" / f"{results[lecture].digest}{path.suffix.lower()}")
            paths[id] = path.relative_to(home) if path.is_relative_to(home) else path
    with store.database.transaction(write=True) as connection:
        locations.save(connection, paths)


def located(store: Store, resource: Resource) -> Path | None:
    """The file that was ingested, unless it has gone or a link has taken its place."""
    if not resource.file:
        return None
    with store.database.connection() as connection:
        path: Path | str | None = locations.read(connection, resource)
        # Of what an earlier release ingested, only the courses' folders are known.
        path = path or files_on_disk(locations.read_origins(connection, resource)).get(resource.id)
    found = path and real(store.folder) / path
    return found if found and found.is_file() and not found.is_symlink() else None


def _copied(source: Path, target: Path) -> Path:
    if not target.exists():
        try:
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, draft := target.with_name(f"draft-{uuid.uuid4().hex}"))
            draft.replace(target)
        except OSError as error:
            raise StudypathError(f"{target.parent} cannot be written to: {error.strerror}.") from None
    return target
