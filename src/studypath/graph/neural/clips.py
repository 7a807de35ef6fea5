"""The frames and sound with which a timed passage starts, from its resource's file."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from studypath.data.segments import UnreadableLecture
from studypath.graph.corpus import Corpus
from studypath.graph.neural.senses import MEL_BANDS
from studypath.graph.neural.sentence import Sentence

if TYPE_CHECKING:
    from av.container import InputContainer

_SECONDS, _FRAME_RATE, _SIDE = 2, 2, 32
_SAMPLE_RATE, _WINDOW, _HOP = 16_000, 400, 160
MOST_CLIPS = 400
"""Each costs a seek and the decoding since a key frame."""


def attach_clips(corpus: Corpus, sentences: Sequence[Sentence], passages: Sequence[int]) -> None:
    """Gives each sentence its passage's clip. Whatever cannot be read stays missing."""
    if not find_spec("av"):
        return
    import av

    from studypath.media.container import open_recording

    files = {}
    for owner in set(corpus.owner[list(passages)].tolist()):
        if (file := corpus.resources[owner].file) and Path(file).is_file():
            files[owner] = Path(file).resolve()
    starts = {passage: corpus.passages[passage].start for passage in sorted(passages) if corpus.owner[passage] in files}
    timed = [(passage, start) for passage, start in starts.items() if start is not None]
    clips = {}
    for file, own in groupby(timed[:: len(timed) // MOST_CLIPS + 1], lambda each: files[corpus.owner[each[0]]]):
        with suppress(av.FFmpegError, UnreadableLecture), open_recording(file) as recording:
            for passage, start in own:
                clips[passage] = _frames(recording, start), _sound(recording, start)
    for sentence, passage in zip(sentences, passages, strict=True):
        sentence.frames, sentence.sound = clips.get(passage, (None, None))


def _decoded(recording: "InputContainer", stream: Any, start: float) -> Iterator[tuple[float, Any]]:
    """The clip's frames, each with the seconds since its start. The first ones may come before that."""
    start += (recording.start_time or 0) / 1e6
    recording.seek(int(start / stream.time_base), stream=stream)
    for frame in recording.decode(stream):
        if frame.time is None or frame.time >= start + _SECONDS:
            return
        yield frame.time - start, frame


def _frames(recording: "InputContainer", start: float) -> Tensor | None:
    showing: list[Any] = [None] * (_SECONDS * _FRAME_RATE)
    for stream in recording.streams.video[:1]:
        for time, frame in _decoded(recording, stream, start):
            showing = [frame if not old or time <= tick / _FRAME_RATE else old for tick, old in enumerate(showing)]
    if not showing[0]:
        return None
    pictures = [frame.to_ndarray(width=_SIDE, height=_SIDE, format="rgb24") for frame in showing]
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2)


def _sound(recording: "InputContainer", start: float) -> Tensor | None:
    import av

    resampler = av.AudioResampler("flt", "mono", _SAMPLE_RATE)
    pieces = [
        piece.to_ndarray()[0]
        for stream in recording.streams.audio[:1]
        for time, frame in _decoded(recording, stream, start)
        if time >= 0
        for piece in resampler.resample(frame)
    ]
    if not pieces:
        return None
    length = _SECONDS * _SAMPLE_RATE
    samples = torch.from_numpy(np.concatenate([*pieces, np.zeros(length, np.float32)])[:length])
    power = torch.stft(samples, _WINDOW, _HOP, window=torch.hann_window(_WINDOW), return_complex=True).abs() ** 2
    # Scaled so that silence is -1 and loud speech about 1.
    return ((power.T @ _mel_filters() + 1e-4).log10() / 4).half()


@cache
def _mel_filters() -> Tensor:
    """Frequencies by bands: triangles at even steps of the mel scale."""
    mels = torch.log1p(torch.fft.rfftfreq(_WINDOW, 1 / _SAMPLE_RATE) / 700)
    steps = mels[:, None] / mels[-1] * (MEL_BANDS + 1)
    return (1 - (steps - torch.arange(1, MEL_BANDS + 1)).abs()).clamp(min=0)
