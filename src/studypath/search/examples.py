"""Search by example. Each way of matching says which files it takes, and the first that is sure of its answer wins."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from studypath.data.records import Resource
from studypath.data.segments import Content
from studypath.data.withholding import readable
from studypath.errors import StudypathError
from studypath.media import AUDIO_SUFFIXES, VIDEO_SUFFIXES, read_recording
from studypath.music.recordings.likeness import SAME_TAKE, clip_in
from studypath.music.scores import is_score
from studypath.progress import Progress
from studypath.readers.captions import CAPTION_SUFFIXES, read_captions
from studypath.readers.documents import DOCUMENT_SUFFIXES, read_document
from studypath.search.finding import Finder
from studypath.search.lookups import top
from studypath.search.results import Answer

LARGEST_EXAMPLE = 100_000_000
"""In bytes."""


class Example(NamedTuple):
    path: Path
    k: int
    progress: Progress


class _Way(NamedTuple):
    takes: Callable[[Path], bool]
    match: Callable[[Finder, Example], Answer]
    sure: float = 0
    """With a best score under this, the next way is tried too."""


def like(finder: Finder, example: Example) -> Answer:
    path = example.path
    if not os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` fails on a name that is too long
        raise StudypathError(f"There is no file at {path}.")
    if path.stat().st_size > LARGEST_EXAMPLE:
        raise StudypathError(f"{path} is over the limit of {LARGEST_EXAMPLE // 10**6} MB for an example.")
    if not (ways := [way for way in _WAYS if way.takes(path)]):
        raise StudypathError(f"{path} is not a document, a caption file, a score or a recording.")
    doubtful, faults = [], []
    for way in ways:
        try:
            answer = way.match(finder, example)
        except StudypathError as error:
            faults.append(str(error))
            continue
        if answer.hits and answer[0].score >= way.sure:
            return answer
        doubtful.append(answer)
    if doubtful:
        return max(doubtful, key=len)
    message = " ".join(dict.fromkeys(faults))
    raise StudypathError(message if str(path) in message else f"{path}: {message}")


def _by_text(finder: Finder, example: Example) -> Answer:
    read = read_captions if example.path.suffix.lower() in CAPTION_SUFFIXES else read_document
    return _by_words(finder, example, read(example.path), "document", "Text like that of")


def _by_speech(finder: Finder, example: Example) -> Answer:
    if clip_in(example.path):
        raise StudypathError("It is music, so no words were looked for.")
    with TemporaryDirectory() as thumbnails:
        content = read_recording(example.path, Path(thumbnails), progress=example.progress)
    if not any(segment.text for segment in content.segments):
        raise StudypathError("No words were heard.")
    return _by_words(finder, example, content, "speech", "Words like those heard in")


def _by_words(finder: Finder, example: Example, content: Content, form: str, lead: str) -> Answer:
    segments = readable(Resource("", file=example.path.name), content.segments)
    found = finder.find_like("\n".join(segment.text for segment in segments))
    hits = [finder.hit(resource, found.scores[resource], found) for resource in top(found.scores, example.k)]
    return Answer(form, f"{lead} {example.path.name}", hits)


def _by_melody(finder: Finder, example: Example) -> Answer:
    from studypath.music.melody import melodies_in

    catalogue, melodies = finder.library.catalogue, finder.library.melodies
    if melodies is None:
        raise StudypathError("There are no scores to compare its melody with.")
    matches = melodies.search(melodies_in(example.path), k=example.k, allowed=_visible(finder))
    hits = [finder.hit(catalogue.index[match.resource], match.score, bar=match.bar) for match in matches]
    return Answer("melody", f"Melodies like that of {example.path.name}, in any key or tempo", hits)


def _by_sound(finder: Finder, example: Example) -> Answer:
    if (sounds := finder.library.sounds) is None:
        raise StudypathError("There are no recordings of music to compare it with.")
    if not (clip := clip_in(example.path)):
        raise StudypathError("It does not sound like music.")
    numbers, matches = finder.library.catalogue.index, sounds.search(clip, example.k, _visible(finder))
    hits = [finder.hit(numbers[match.resource], match.score, start=match.start) for match in matches]
    return Answer("sound", f"Recordings that hold {example.path.name}, or sound like it", hits)


def _visible(finder: Finder) -> set[str]:
    return {finder.library.catalogue.ids[resource] for resource in np.flatnonzero(finder.standing.visible).tolist()}


def _is_text(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENT_SUFFIXES | CAPTION_SUFFIXES


def _is_recording(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES | VIDEO_SUFFIXES


_WAYS = (
    _Way(_is_text, _by_text),
    _Way(is_score, _by_melody),
    _Way(_is_recording, _by_sound, sure=SAME_TAKE),
    _Way(_is_recording, _by_melody, sure=0.35),
    _Way(_is_recording, _by_speech),
)
