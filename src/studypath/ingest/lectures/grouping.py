"""Which files are lectures, and which of them make one lecture together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from studypath.ingest.lectures.names import captioned, is_format_folder, is_plainly_tagged
from studypath.media import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from studypath.media.pictures import PICTURE_SUFFIXES
from studypath.music.lyrics import is_lyrics
from studypath.music.scores import is_score
from studypath.readers.base import InputFile
from studypath.readers.captions import CAPTION_SUFFIXES
from studypath.readers.documents import DOCUMENT_SUFFIXES
from studypath.readers.finding import printable

DOCUMENT, CAPTIONS, VIDEO, AUDIO, SCORE = "document", "captions", "video", "audio", "score"
PIECE, LYRICS, PICTURE = "piece", "lyrics", "picture"
RECORDINGS = (VIDEO, AUDIO)

_FORMS = {
    suffix: form
    for form, suffixes in (
        (DOCUMENT, DOCUMENT_SUFFIXES), (CAPTIONS, CAPTION_SUFFIXES), (AUDIO, AUDIO_SUFFIXES), (VIDEO, VIDEO_SUFFIXES)
    )
    for suffix in suffixes
}  # fmt: skip
_TIMED_SUFFIXES = {suffix for suffix, form in _FORMS.items() if form != DOCUMENT}

_Key = tuple[Path, str]


@dataclass(frozen=True)
class Lecture:
    file: InputFile
    """A document or recording; without either, the first of the captions."""
    stem: str
    captions: tuple[InputFile, ...] = ()
    """In order of preference. For a picture, the text that describes it."""

    @property
    def kind(self) -> str:
        form = form_of(self.file)
        return {CAPTIONS: VIDEO, SCORE: PIECE}.get(form, form)

    @property
    def files(self) -> list[InputFile]:
        return list(dict.fromkeys([self.file, *self.captions]))


def form_of(file: InputFile) -> str:
    """Empty for a file that no lecture reader takes."""
    if file.path.suffix.lower() in PICTURE_SUFFIXES:
        return PICTURE
    if is_lyrics(file.path):
        return LYRICS
    return SCORE if is_score(file.path) else _FORMS.get(file.path.suffix.lower(), "")


def lectures_of(files: Sequence[InputFile]) -> list[Lecture]:
    """A recording or caption file that the user named brings its companions along."""
    given = {file.path.absolute(): file for file in files}
    folders = {file.path.parent for file in files if file.named and form_of(file) in (CAPTIONS, *RECORDINGS)}
    beside = {file.path.absolute(): file for folder in sorted(folders) for file in _timed_files(folder)}
    wanted = set(given.values())
    return [lecture for lecture in _group(list((beside | given).values())) if wanted.intersection(lecture.files)]


def _timed_files(folder: Path) -> Iterator[InputFile]:
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in _TIMED_SUFFIXES and path.is_file():
            yield InputFile(path, printable(path), named=False, place=(printable(path.name),))


def _group(files: Sequence[InputFile]) -> Iterator[Lecture]:
    stems = {file: PurePath(file.place[-1]).stem for file in files if form_of(file) != CAPTIONS}
    recorded = {_key(file, stem) for file, stem in stems.items() if form_of(file) in RECORDINGS}
    readings = {file: captioned(file.place[-1], _TIMED_SUFFIXES) for file in files if file not in stems}
    shared = Counter(_key(file, stem) for file, options in readings.items() for stem, _ in options)

    groups: dict[_Key, list[tuple[str, str, InputFile]]] = defaultdict(list)
    for file, options in readings.items():
        bare = options[-1]
        confirmed = shared[_key(file, bare[0])] > 1 or is_plainly_tagged(file.place[-1], *bare)
        alone = bare if confirmed else options[0]
        stem, language = next((option for option in options if _key(file, option[0]) in recorded), alone)
        groups[_key(file, stem)].append((language, stem, file))
    for group in groups.values():
        # A file with no language in its name is usually the original.
        group.sort(key=lambda member: (bool(member[0]), not member[0].startswith("en")))

    captions = {key: tuple(file for _, _, file in group) for key, group in groups.items()}
    for file, stem in stems.items():
        yield Lecture(file, stem, captions.get(_key(file, stem), ()) if form_of(file) in RECORDINGS else ())
    for key, ((_, stem, first), *_) in groups.items():
        if key not in recorded:
            yield Lecture(first, stem, captions[key])


def _key(file: InputFile, stem: str) -> _Key:
    """`videos/1.mp4` and `captions/1.srt` have the same one."""
    folder = file.path.absolute().parent
    return folder.parent if is_format_folder(folder.name) else folder, stem.casefold()
