"""Reads lectures through the cache: documents and captions, then recordings, for which captions may speak."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studypath import cluster
from studypath.data.segments import Content, Segment, UnreadableLecture
from studypath.errors import StudypathError
from studypath.ingest.lectures.cache import Cache, Outcome, key_of
from studypath.ingest.lectures.grouping import CAPTIONS, DOCUMENT, LYRICS, PICTURE, RECORDINGS, SCORE, Lecture, form_of
from studypath.ingest.lectures.pictures import with_caption
from studypath.ingest.lectures.spreading import read_all
from studypath.media import cores, read_recording
from studypath.media.pictures import picture_readers, read_picture
from studypath.music.lyrics.content import read_lyrics
from studypath.progress import Progress, part_of, silent
from studypath.readers.base import InputFile
from studypath.readers.captions import read_captions
from studypath.readers.documents import read_document
from studypath.readers.options import ReadOptions
from studypath.readers.roles import with_roles

TEXT_VERSION, RECORDING_VERSION, MUSIC_VERSION = 1, 1, 2
"""Raise one when its readers, or `with_roles`, give something else for the same file."""

_NOT_MUSIC = "It is not music."


@dataclass(frozen=True)
class Result:
    content: Content | None
    digest: str
    used: list[InputFile]
    faults: dict[InputFile, str]


def read_lectures(
    lectures: Sequence[Lecture], cache: Cache, options: ReadOptions, progress: Progress
) -> dict[Lecture, Result]:
    # A worker has a working folder of its own.
    reader = _Reader(Cache(cache.workspace.absolute()), options)
    files = list(dict.fromkeys(file for lecture in lectures for file in lecture.files))
    reader.hash(files, part_of(progress, 0, 0.05))
    texts = [file for file in files if form_of(file) not in RECORDINGS]
    recordings_start = 1 if len(texts) == len(files) else 0.2
    reader.read_texts(texts, part_of(progress, 0.05, recordings_start))
    reader.read_recordings(lectures, part_of(progress, recordings_start, 1))
    if lectures:
        cache.prune()
    return {lecture: reader.result(lecture) for lecture in lectures}


@dataclass(frozen=True)
class _Recording:
    cache: Cache
    digest: str
    said: Content | None
    """Its captions."""
    model: str | None

    @property
    def key(self) -> str:
        return key_of(RECORDING_VERSION, self.digest, self._spoken or self.model)

    @property
    def _music_key(self) -> str:
        return key_of("music", MUSIC_VERSION, self.digest, picture_readers())

    @property
    def _spoken(self) -> list[Segment] | None:
        return self.said.segments if self.said else None

    def known(self) -> Outcome | None:
        """What `read` would give, if the cache holds all that it takes."""
        if self.said or isinstance(music := self.cache.get(self._music_key), str):
            return self.cache.get(self.key)
        return music

    def read(self, path: Path, progress: Progress = silent) -> Outcome:
        if not self.said and (music := self._music(path, progress)):
            return music
        if (known := self.cache.get(self.key)) is not None:
            return known

        def read() -> Content:
            return read_recording(path, self.cache.thumbnails, self._spoken, self.model, progress)

        return _attempt(self.cache, self.key, read, self._unavailable)

    def _unavailable(self, why: str) -> Outcome:
        return replace(self.said, notes=[f"Only its captions were read. {why}"]) if self.said else why

    def _music(self, path: Path, progress: Progress) -> Content | None:
        """What is not music, or cannot be opened, is left to the reader of lectures, which names any fault."""

        def read() -> Content:
            from studypath.music.recordings.content import read_music

            return read_music(path, self.cache.thumbnails, progress) or Content([], notes=[_NOT_MUSIC])

        outcome = self.cache.get(self._music_key) or _attempt(self.cache, self._music_key, read)
        return outcome if isinstance(outcome, Content) else None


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
        known = {key: self._cache.get(key) for key in set(keys.values())}
        readers = {
            file: partial(_read_text, self._cache, key, self._text_reader(file), encoding) for file, key in keys.items()
        }
        self._read_together(keys, known, readers, progress)

    def read_recordings(self, lectures: Sequence[Lecture], progress: Progress) -> None:
        """Recognising speech uses several cores, so one machine takes such recordings one at a time."""
        recordings = {one.file: self._recording(one) for one in lectures if one.file not in self._outcomes}
        self._outcomes |= {file: known for file, one in recordings.items() if (known := one.known()) is not None}
        sizes = {file: file.path.stat().st_size for file in recordings if file not in self._outcomes}
        captioned = [file for file in sizes if recordings[file].said]
        together = list(sizes) if cluster.in_use.get() else captioned if min(len(captioned), cores()) > 1 else []
        total = sum(sizes.values())
        done = sum(sizes.pop(file) for file in together)
        if together:
            progress("Reading recordings", 0)
            keys = {file: recordings[file].key for file in together}
            readers = {file: recordings[file].read for file in together}
            self._read_together(keys, {}, readers, part_of(progress, 0, done / total), cores())
        for file, size in sizes.items():
            own = part_of(progress, done / total, (done + size) / total)
            self._outcomes[file] = recordings[file].read(file.path, partial(_report, own, file.name))
            done += size

    def _read_together(
        self, keys: dict[InputFile, str], known: dict[str, Outcome | None],
        readers: Mapping[InputFile, Callable[[Path], Outcome]], progress: Progress, processes: int | None = None,
    ) -> None:  # fmt: skip
        """Of files with the same key, one is read."""
        outcomes = {key: outcome for key, outcome in known.items() if outcome is not None}
        pending = {key: file for file, key in keys.items() if key not in outcomes}
        jobs = {key: (file.path.absolute(), readers[file]) for key, file in pending.items()}
        for count, (key, outcome) in enumerate(read_all(jobs, processes), 1):
            outcomes[key] = outcome
            progress(f"Read {pending[key].name}", count / len(jobs))
        self._outcomes |= {file: outcomes[key] for file, key in keys.items()}

    def _captions(self, lecture: Lecture) -> InputFile | None:
        """The first sound caption file speaks for a recording, and stands in for one that cannot be read."""
        return next((file for file in lecture.captions if isinstance(self._outcomes[file], Content)), None)

    def _recording(self, lecture: Lecture) -> _Recording:
        said = self._outcomes[captions] if (captions := self._captions(lecture)) else None
        model = _model_identity(self._options.speech_model)
        return _Recording(self._cache, self._digests[lecture.file], said if isinstance(said, Content) else None, model)

    def result(self, lecture: Lecture) -> Result:
        main, captions = lecture.file, self._captions(lecture)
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
            PICTURE: partial(_read_picture, self._cache.thumbnails),
        }
        return readers[form_of(file)]


def _report(progress: Progress, name: str, stage: str, done: float) -> None:
    progress(f"{name}: {stage}", done)


def _read_text(
    cache: Cache, key: str, read: Callable[[Path, str | None], Content], encoding: str | None, path: Path
) -> Outcome:
    return _attempt(cache, key, partial(read, path, encoding))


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
