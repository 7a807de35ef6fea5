"""Reads lectures through the cache: documents and captions in parallel, then recordings one at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studypath.data.segments import Content, UnreadableLecture
from studypath.errors import StudypathError
from studypath.ingest.lectures.cache import Cache, Outcome, key_of
from studypath.ingest.lectures.grouping import CAPTIONS, DOCUMENT, LYRICS, PICTURE, RECORDINGS, SCORE, Lecture, form_of
from studypath.ingest.lectures.pictures import with_caption
from studypath.media import read_recording
from studypath.media.pictures import picture_readers, read_picture
from studypath.music.lyrics.content import read_lyrics
from studypath.progress import Progress, part_of
from studypath.readers.base import InputFile
from studypath.readers.captions import read_captions
from studypath.readers.documents import read_document
from studypath.readers.options import ReadOptions
from studypath.readers.roles import with_roles

TEXT_VERSION, RECORDING_VERSION, MUSIC_VERSION = 1, 1, 2
"""Raise one when its readers, or `with_roles`, give something else for the same file."""

_NOT_MUSIC = "It is not music."

PARALLEL_BYTES = 2_000_000
"""Less than this is read sooner than worker processes start."""


@dataclass(frozen=True)
class Result:
    content: Content | None
    digest: str
    used: list[InputFile]
    faults: dict[InputFile, str]


def read_lectures(
    lectures: Sequence[Lecture], cache: Cache, options: ReadOptions, progress: Progress
) -> dict[Lecture, Result]:
    reader = _Reader(cache, options)
    files = list(dict.fromkeys(file for lecture in lectures for file in lecture.files))
    reader.hash(files, part_of(progress, 0, 0.05))
    texts = [file for file in files if form_of(file) not in RECORDINGS]
    recordings_start = 1 if len(texts) == len(files) else 0.2
    reader.read_texts(texts, part_of(progress, 0.05, recordings_start))

    results, done, total = {}, 0, sum(map(_recorded_bytes, lectures)) or 1
    progress = part_of(progress, recordings_start, 1)
    for lecture in lectures:
        size = _recorded_bytes(lecture)
        results[lecture] = reader.result(lecture, part_of(progress, done / total, (done + size) / total))
        done += size
    return results


def _recorded_bytes(lecture: Lecture) -> int:
    return lecture.file.path.stat().st_size if form_of(lecture.file) in RECORDINGS else 0


class _Reader:
    def __init__(self, cache: Cache, options: ReadOptions) -> None:
        self._cache, self._options = cache, options
        self._digests: dict[InputFile, str] = {}
        self._outcomes: dict[InputFile, Outcome] = {}

    def hash(self, files: Sequence[InputFile], progress: Progress) -> None:
        with ThreadPoolExecutor(4) as threads:
            for count, _ in enumerate(threads.map(self._hash, files)):
                progress("Looking for changed lectures", count / len(files))

    def _hash(self, file: InputFile) -> None:
        try:
            self._digests[file] = self._cache.digest(file.path)
            if not file.path.stat().st_size:
                self._outcomes[file] = "The file is empty."
        except OSError as error:
            self._outcomes[file] = f"The file cannot be read: {error.strerror}."

    def read_texts(self, files: Sequence[InputFile], progress: Progress) -> None:
        encoding = self._options.encoding
        keys = {
            file: key_of(TEXT_VERSION, self._digests[file], file.path.suffix.lower(), encoding, *_variant(file))
            for file in files
            if file not in self._outcomes
        }
        outcomes = {key: outcome for key in set(keys.values()) if (outcome := self._cache.get(key)) is not None}
        pending = {key: file for file, key in keys.items() if key not in outcomes}
        jobs = {
            key: partial(_attempt, self._cache, key, partial(self._text_reader(file), file.path.absolute(), encoding))
            for key, file in pending.items()
        }
        parallel = len(jobs) > 1 and sum(file.path.stat().st_size for file in pending.values()) >= PARALLEL_BYTES
        finished = _in_processes(jobs) if parallel else ((key, job()) for key, job in jobs.items())
        for count, (key, outcome) in enumerate(finished, 1):
            outcomes[key] = outcome
            progress(f"Read {pending[key].name}", count / len(jobs))
        self._outcomes |= {file: outcomes[key] for file, key in keys.items()}

    def result(self, lecture: Lecture, progress: Progress) -> Result:
        """The first sound caption file speaks for a recording, and stands in for one that cannot be read."""
        main = lecture.file
        captions = next((file for file in lecture.captions if isinstance(self._outcomes[file], Content)), None)
        if main not in self._outcomes:
            self._outcomes[main] = self._recording(main, captions, progress)
        outcomes = {file: self._outcomes[file] for file in lecture.files}
        sound = {
            file: outcome
            for file, outcome in outcomes.items()
            if isinstance(outcome, Content) and (form_of(file) != CAPTIONS or file == captions)
        }
        faults = {file: outcome for file, outcome in outcomes.items() if isinstance(outcome, str)}
        content = next(iter(sound.values()), None)
        if captions and form_of(main) == PICTURE and main in sound:
            content = with_caption(sound[main], sound[captions])
        return Result(content, self._digests.get(main, ""), list(sound), faults)

    def _text_reader(self, file: InputFile) -> Callable[[Path, str | None], Content]:
        readers: dict[str, Callable[[Path, str | None], Content]] = {
            DOCUMENT: read_document,
            CAPTIONS: read_captions,
            SCORE: _read_score,
            LYRICS: read_lyrics,
            PICTURE: partial(_read_picture, self._cache.thumbnails.absolute()),
        }
        return readers[form_of(file)]

    def _music(self, file: InputFile, progress: Progress) -> Content | None:
        """What is not music, or cannot be opened, is left to the reader of lectures, which names any fault."""

        def read() -> Content:
            from studypath.music.recordings.content import read_music

            return read_music(file.path, self._cache.thumbnails, progress) or Content([], notes=[_NOT_MUSIC])

        key = key_of("music", MUSIC_VERSION, self._digests[file], picture_readers())
        outcome = self._cache.get(key) or _attempt(self._cache, key, read)
        return outcome if isinstance(outcome, Content) else None

    def _recording(self, file: InputFile, captions: InputFile | None, progress: Progress) -> Outcome:
        said = self._outcomes[captions] if captions else None
        spoken = said.segments if isinstance(said, Content) else None
        model = self._options.speech_model
        key = key_of(RECORDING_VERSION, self._digests[file], spoken or _model_identity(model))

        def report(stage: str, done: float) -> None:
            progress(f"{file.name}: {stage}", done)

        if spoken is None and (music := self._music(file, report)):
            return music
        if (known := self._cache.get(key)) is not None:
            return known

        def read() -> Content:
            self._cache.thumbnails.mkdir(exist_ok=True)
            return read_recording(file.path, self._cache.thumbnails, spoken, model, report)

        if not isinstance(said, Content):
            return _attempt(self._cache, key, read)
        return _attempt(
            self._cache, key, read, lambda why: replace(said, notes=[f"Only its captions were read. {why}"])
        )


def _variant(file: InputFile) -> tuple[object, ...]:
    """What its content depends on, besides its bytes and suffix."""
    form = form_of(file)
    return picture_readers() if form == PICTURE else (form, MUSIC_VERSION) if form in (SCORE, LYRICS) else ()


def _read_picture(thumbnails: Path, path: Path, encoding: str | None) -> Content:
    return read_picture(path, thumbnails)


def _read_score(path: Path, encoding: str | None) -> Content:
    """A score states its own encoding."""
    from studypath.music.scores.content import read_score

    return read_score(path)


def _model_identity(model: str | None) -> str | None:
    """A folder is one model however its path is typed."""
    return str(Path(model).resolve()) if model and Path(model).is_dir() else model


def _attempt(
    cache: Cache, key: str, read: Callable[[], Content], unavailable: Callable[[str], Outcome] = str
) -> Outcome:
    """Only what follows from the file's content is cached. A missing extra or model may be there next time."""
    outcome: Outcome
    try:
        content = read()
        segments = [segment._replace(text=_storable(segment.text)) for segment in content.segments]
        outcome = replace(content, segments=with_roles(segments), title=content.title and _storable(content.title))
        if not segments and not content.traits:
            outcome = " ".join(content.notes) or "It holds nothing to read."
    except UnreadableLecture as error:
        outcome = str(error)
    except StudypathError as error:
        return unavailable(str(error))
    except Exception as error:
        # Parsers of outside formats fail in more ways than anyone can list, and one file must not stop the folder.
        return f"Reading it failed with {type(error).__name__}: {error}"
    cache.put(key, outcome)
    return outcome


def _storable(text: str) -> str:
    """The databases refuse NUL characters or halves of surrogate pairs, and with them the whole ingest."""
    return text.replace("\0", "").encode(errors="ignore").decode()


def _in_processes(jobs: dict[str, partial[Outcome]]) -> Iterator[tuple[str, Outcome]]:
    # Unlike the standard pool, this one neither forks nor runs the caller's script again.
    import loky

    with loky.ProcessPoolExecutor(min(loky.cpu_count(), len(jobs))) as pool:
        try:
            keys = {pool.submit(job): key for key, job in jobs.items()}
            for future in as_completed(keys):
                if not isinstance(future.exception(), BrokenExecutor):
                    yield keys.pop(future), future.result()
        finally:
            pool.shutdown(kill_workers=True)
    # A crash takes the whole pool with it. Halving what is left finds the file that caused it.
    lost = list(keys.values())
    if len(jobs) == 1:
        yield from ((key, "Its reader crashed or ran out of memory.") for key in lost)
        return
    for half in filter(None, (lost[: len(lost) // 2], lost[len(lost) // 2 :])):
        yield from _in_processes({key: jobs[key] for key in half})
