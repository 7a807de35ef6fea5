"""Notes where each lecture's file lies, so that it can be shown to learners, and finds it again."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from studypath.data.records import Resource
from studypath.ingest.lectures.grouping import Lecture
from studypath.ingest.lectures.outline import files_on_disk
from studypath.ingest.lectures.reading import Result
from studypath.ingest.lectures.rows import real
from studypath.store import Store, Writer, locations
from studypath.store.durable import replacing_durably


def note_locations(
    writer: Writer, workspace: Path, results: Mapping[Lecture, Result], rows: Mapping[str, Lecture],
    unpacked: Sequence[Path],
) -> None:  # fmt: skip
    """Files stay where they are, except those in the `unpacked` folders, which are about to go.

    It comes last in an ingest's transaction, so no lecture is stored without its file and no refusal leaves a copy.
    """
    home, temporary = real(workspace), list(map(real, unpacked))
    paths = {lecture: real(lecture.file.path) for lecture, result in results.items() if result.content}
    if not paths:
        return
    copies = {
        lecture: copied(path, home / "files" / f"{results[lecture].digest}{path.suffix.lower()}")
        for lecture, path in paths.items()
        if any(map(path.is_relative_to, temporary))
    }
    paths |= copies
    by_digest, origins = {results[lecture].digest: lecture for lecture in paths}, writer.origins()
    on_disk, read, found = files_on_disk(origins), set(paths.values()), {}
    for id, origin in origins.items():
        # Another course may hold the same file, and must not follow later changes to this one.
        if (lecture := by_digest.get(origin["digest"])) and (lecture in copies or not origin["course"]):
            found[id] = paths[lecture]
        elif lecture and id in on_disk and (path := real(Path(on_disk[id]))) in read:
            found[id] = path
    found |= {id: paths[lecture] for id, lecture in rows.items() if lecture in paths}
    kept = {id: path.relative_to(home) if path.is_relative_to(home) else path for id, path in found.items()}
    writer.set_locations(kept)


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


def copied(source: Path, target: Path) -> Path:
    """`target` is named after its content, so one that exists is the same."""
    if not target.exists():
        with replacing_durably(target) as draft:
            shutil.copyfile(source, draft)
    return target
