"""Reads a recording's sound and picture side by side, and lays what they hold on one timeline."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from studypath.data.segments import TITLE, Content, Segment, UnreadableLecture
from studypath.media import PARTLY_DAMAGED
from studypath.media.container import Reading, survey
from studypath.media.emphasis import Voice
from studypath.media.layout import slide_segments
from studypath.media.slides import Slide, read_slides
from studypath.media.sound import Samples, blocks
from studypath.media.speech import recognise
from studypath.progress import Progress


def read_timeline(
    path: Path, thumbnails: Path, captions: Sequence[Segment] | None, speech_model: str | None, progress: Progress
) -> Content:
    declared, has_picture, has_sound = survey(path)
    picture, sound, voice = Reading(), Reading(), Voice()
    heard = 0.0

    def report(stage: str, seconds: float = 0) -> None:
        nonlocal heard
        heard = max(heard, seconds)
        done = (picture.seconds + heard) / (has_picture + has_sound)
        progress(stage, min(done / declared, 1) if declared else 0)

    def measured() -> Iterator[tuple[float, Samples]]:
        for start, samples in blocks(path, sound):
            voice.add(samples)
            yield start, samples

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(read_slides, path, thumbnails, picture)
        try:
            if captions is None and has_sound:
                speech = recognise(measured(), speech_model, report)
            else:
                speech = list(captions or ())
                for start, _ in measured():
                    report("Measuring emphasis", start)
            while wait([watching], timeout=0.5).not_done:
                report("Reading slides", sound.seconds)
        finally:
            picture.stopped = True
    slides = watching.result()

    shown = slide_segments(slides)
    if not any(segment.text for segment in shown):
        slides, shown = [], []
    reached = max(picture.seconds, sound.seconds)
    lacks = []
    if not has_sound:
        lacks.append("has no sound track")
    elif voice.is_silent:
        lacks.append("is silent")
    elif not speech and captions is None:
        lacks.append("has no recognisable speech")
    if has_picture and not shown:
        lacks.append("shows no text")
    is_damaged = picture.damaged or sound.damaged or all(one.falls_short_of(declared) for one in (picture, sound))
    if not shown and not speech:
        cause = "is corrupt or encrypted" if is_damaged else " and ".join(lacks) or "has empty captions"
        raise UnreadableLecture(f"The recording {cause}, so there is nothing to read.")
    notes = [f"The recording {lack}." for lack in lacks]
    if is_damaged:
        notes.append(PARTLY_DAMAGED)
    segments = sorted(shown + _on_slides(voice.with_emphasis(speech), slides), key=lambda segment: segment.start or 0)
    title = next((segment.text for segment in shown if segment.modality == TITLE and segment.page == 1), None)
    progress("Reading slides" if has_picture else "Measuring emphasis", 1)
    return Content(segments, title, round(reached or declared, 2), notes)


def _on_slides(speech: Sequence[Segment], slides: Sequence[Slide]) -> list[Segment]:
    """Gives each passage the slide that shows halfway through it."""
    starts = [slide.start for slide in slides]
    placed = []
    for segment in speech:
        middle = -1 if segment.start is None else (segment.start + (segment.end or segment.start)) / 2
        page = bisect_right(starts, middle)
        if page and middle <= slides[page - 1].end + 2:
            segment = segment._replace(page=page, thumbnail=slides[page - 1].thumbnail)
        placed.append(segment)
    return placed
