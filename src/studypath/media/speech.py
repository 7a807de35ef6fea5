"""Speech recognition, sentence by sentence."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from studypath.data.segments import SPEECH, Segment
from studypath.media import cores
from studypath.media.sound import RATE, Samples
from studypath.media.whisper import DEFAULT_MODEL, converted_model

_LOOPING = 2.4
"""Text that compresses by more than this is the model repeating itself."""
_SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)(?<!\bProf)(?<!\.\.)[.?!。？！][\"”']?$")
_SOUND_LABEL = re.compile(r"\[[^\]]*\]|^\s*\([^)]*\)\s*$|[♪♫]")
_LONGEST_SECONDS, _LONGEST_PAUSE = 30, 2
_BATCH = 1
"""Windows decoded together. On a processor, more save little time and cost each worker over 100 MB apiece."""

_loading = Lock()


def recognise(
    blocks: Iterable[tuple[float, Samples]], model_name: str | None, report: Callable[[str, float], None]
) -> list[Segment]:
    """`report` gets a stage and the seconds that are done. The model is fetched only once a voice is heard."""
    from faster_whisper.vad import get_speech_timestamps

    # Blocks side by side use cores better than one block on several threads, which wait for each other.
    workers, model = cores(), None
    sentences: list[Segment] = []
    waiting: deque[tuple[float, Future[list[Segment]]]] = deque()

    def finish(leave: int) -> None:
        while len(waiting) > leave:
            start, block = waiting.popleft()
            report("Recognising speech", start)
            sentences.extend(block.result())

    pool = ThreadPoolExecutor(workers)
    try:
        for start, samples in blocks:
            if model is None and get_speech_timestamps(samples):
                with _loading:
                    folder = converted_model(model_name or DEFAULT_MODEL, lambda stage: report(stage, 0))
                    model = _load(folder, workers)
            if model is not None:
                waiting.append((start, pool.submit(_transcribe, model, start, samples)))
                finish(leave=workers + 1)
        finish(leave=0)
    finally:
        pool.shutdown(cancel_futures=True)
    return sentences


@lru_cache(maxsize=1)
def _load(folder: Path, workers: int) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=1, num_workers=workers)


def _transcribe(model: Any, start: float, samples: Samples) -> list[Segment]:
    return [
        Segment(SPEECH, text, round(start + float(words[0].start), 2), round(start + float(words[-1].end), 2))
        for words in _sentences(_words(model, samples))
        if re.search(r"\w", text := _SOUND_LABEL.sub("", "".join(word.word for word in words)).strip())
    ]


def _words(model: Any, samples: Samples) -> Iterator[Any]:
    from faster_whisper import BatchedInferencePipeline

    options = {"beam_size": 1, "word_timestamps": True}
    # The pipeline passes on only what its voice detector takes for speech, in windows of 30 seconds.
    windows, heard = BatchedInferencePipeline(model).transcribe(samples, batch_size=_BATCH, **options)
    for window in windows:
        if window.compression_ratio <= _LOOPING:
            yield from window.words if _is_speech(window) else ()
            continue
        # The pipeline cannot retry; the plain decoder does, with timestamps and then some randomness.
        stretch = samples[int(window.start * RATE) : int(window.end * RATE)]
        retried, _ = model.transcribe(
            stretch, heard.language, temperature=(0, 0.4), best_of=1, condition_on_previous_text=False, **options
        )
        for part in retried:
            for word in part.words if part.compression_ratio <= _LOOPING and _is_speech(part) else ():
                word.start, word.end = word.start + window.start, word.end + window.start
                yield word


def _is_speech(window: Any) -> bool:
    """Music that passes the voice detector gives words that the model itself doubts."""
    return window.avg_logprob > (-0.7 if window.no_speech_prob > 0.5 else -1.3)


def _sentences(words: Iterable[Any]) -> Iterator[list[Any]]:
    held: list[Any] = []
    for word in words:
        if held and (
            _SENTENCE_END.search(held[-1].word)
            or word.start - held[-1].end > _LONGEST_PAUSE
            or word.end - held[0].start > _LONGEST_SECONDS / (2 if held[-1].word.endswith((",", "，")) else 1)
        ):
            yield held
            held = []
        held.append(word)
    if held:
        yield held
