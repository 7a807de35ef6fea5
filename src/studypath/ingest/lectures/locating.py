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
    home, temporary = real(store.folder), list(map(real, unpacked))
    paths = {lecture: real(lecture.file.path) for lecture, result in results.items() if result.content}
    if not paths:
        return
    copies = {
        lecture: _copied(path, home / "files" / f"{results[lecture].digest}{path.suffix.lower()}")
        for lecture, path in paths.items()
        if any(map(path.is_relative_to, temporary))
    }
    paths |= copies
    by_digest, origins = {results[lecture].digest: lecture for lecture in paths}, store.origins()
    on_disk, read, found = files_on_disk(origins), set(paths.values()), {}
    for id, origin in origins.items():
        # Another course may hold the same file, and must not follow later changes to this one.
        if (lecture := by_digest.get(origin["digest"])) and (lecture in copies or not origin["course"]):
            found[id] = paths[lecture]
        elif lecture and id in on_disk and (path := real(Path(on_disk[id]))) in read:
            found[id] = path
    found |= {id: paths[lecture] for id, lecture in rows.items() if lecture in paths}
    kept = {id: path.relative_to(home) if path.is_relative_to(home) else path for id, path in found.items()}
    with store.database.transaction(write=True) as connection:
        locations.save(connection, kept)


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
