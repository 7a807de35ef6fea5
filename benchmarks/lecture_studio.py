"""Makes lecture videos from drawn slides and espeak-ng's voice, for benchmarks and tests."""

import io
import math
import subprocess
import wave
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from studypath.data.segments import CHART, FIGURE, SPEECH, TABLE, Segment

RATE = 22_050
FOOTER = "Harbour College of Technology"
_SIZE = 1280, 720
_INK, _ACCENT = "#202028", "#1f4e8c"
_PAUSE = 0.4


class Scene(NamedTuple):
    title: str
    lines: Sequence[str] = ()
    said: Sequence[str] = ()
    drawing: str | None = None
    seconds: int | None = None
    """By default as long as the speech, which is cut to the whole sentences that fit."""


def speak(text: str, *options: str) -> np.ndarray:
    command = ["espeak-ng", "-v", "en-us", "-s", "160", "-z", *options, "--stdout", text]
    with wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), np.int16).astype(np.float32) / 32768


def draw_slide(scene: Scene, number: int) -> Image.Image:
    picture = Image.new("RGB", _SIZE, "#fbfbf7")
    pen = ImageDraw.Draw(picture)

    def write(x: float, y: float, text: str, size: int, colour: str = _INK) -> None:
        pen.text((x, y), text, colour, ImageFont.load_default(size))

    if not scene.title:
        return picture
    pen.rectangle((0, 0, 1280, 110), _ACCENT)
    write(60, 26, scene.title, 48, "white")
    for row, line in enumerate(scene.lines):
        pen.ellipse((62, 174 + 62 * row, 70, 182 + 62 * row), _ACCENT)
        write(90, 160 + 62 * row, line, 30)
    write(60, 680, FOOTER, 18, "#555555")
    write(900, 680, str(number), 18, "#555555")
    if scene.drawing == CHART:
        pen.line((860, 160, 860, 440, 1220, 440), _INK, 2)
        for step, height in enumerate((80, 150, 120, 240)):
            pen.rectangle((885 + 85 * step, 440 - height, 935 + 85 * step, 440), "#d9822b")
            write(820, 420 - 80 * step, str(10 * step), 20)
    elif scene.drawing == FIGURE:
        corners = [(900, 220), (1160, 200), (1040, 410)]
        pen.line([*corners, corners[0]], _INK, 3)
        for x, y in corners:
            pen.ellipse((x - 40, y - 40, x + 40, y + 40), "#6fb07f", _INK, 2)
    elif scene.drawing == TABLE:
        for cell, word in enumerate(("Method", "Cost", "Scan", "High", "Index", "Low")):
            x, y = 860 + 180 * (cell % 2), 180 + 70 * (cell // 2)
            pen.rectangle((x, y, x + 180, y + 70), None, _INK, 2)
            write(x + 20, y + 20, word, 26)
    return picture


def record(
    path: Path, scenes: Sequence[Scene], *, sound: bool = True, inset: bool = True, rate: int = 30, loop: int = 0
) -> list[Segment]:
    """Writes 720p H.264 with a key frame every five seconds, and returns the captions.

    With `loop`, a multiple of five, only that many seconds of a scene are encoded and then repeated.
    """
    captions, start, number = [], 0, 0
    with av.open(path, "w") as container:
        tuning = {"preset": "superfast", "crf": "26", "x264-params": f"keyint={5 * rate}:scenecut=0"}
        video = container.add_stream("libx264", rate, tuning, width=_SIZE[0], height=_SIZE[1])
        video.codec_context.thread_count = 1
        audio = container.add_stream("aac", 2 * RATE, {"aac_coder": "fast"}, layout="mono") if sound else None
        for index, scene in enumerate(scenes):
            samples, spoken = _narrate(scene, start)
            captions += spoken
            seconds = len(samples) // RATE
            number += not index or scene.title != scenes[index - 1].title
            frames = _frames(draw_slide(scene, number), start * rate, (loop or seconds) * rate, rate, inset)
            if loop:
                container.mux(list(_looped(video, tuning, frames, start * rate, seconds * rate)))
            else:
                container.mux([packet for frame in frames for packet in video.encode(frame)])
            if audio:
                container.mux(audio.encode(_audio_frame(samples, start)))
            start += seconds
        container.mux([*([] if loop else video.encode()), *(audio.encode() if audio else [])])
    return captions


def write_sound(path: Path, samples: np.ndarray) -> Path:
    with av.open(path, "w") as container:
        track = container.add_stream(container.default_audio_codec, RATE, layout="mono")
        container.mux([*track.encode(_audio_frame(samples, 0)), *track.encode()])
    return path


def _audio_frame(samples: np.ndarray, second: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), second * RATE
    return frame


def _narrate(scene: Scene, start: int) -> tuple[np.ndarray, list[Segment]]:
    samples, captions = np.zeros(0, np.float32), []
    for sentence in scene.said:
        longer = np.concatenate([samples, np.zeros(int(_PAUSE * RATE), np.float32), speak(sentence)])
        if scene.seconds and len(longer) > scene.seconds * RATE:
            break
        captions.append(Segment(SPEECH, sentence, start + len(samples) / RATE + _PAUSE, start + len(longer) / RATE))
        samples = longer
    seconds = scene.seconds or math.ceil(len(samples) / RATE + _PAUSE)
    return np.pad(samples, (0, seconds * RATE - len(samples))), captions


def _frames(slide: Image.Image, first: int, count: int, rate: int, inset: bool) -> Iterator[av.VideoFrame]:
    """The inset is a swaying head before a wall, with a camera's noise."""
    planes = av.VideoFrame.from_image(slide).reformat(format="yuv420p").to_ndarray()
    noise = np.random.default_rng(first).integers(0, 8, (7, 180, 240), np.uint8)
    y, x = np.ogrid[:180, :240]
    for number in range(first, first + count):
        if inset:
            sway, nod = 25 * math.sin(1.3 * number / rate), 8 * math.sin(2.9 * number / rate)
            person = ((x - 120 - sway) ** 2 + (y - 70 - nod) ** 2 < 1600) | (abs(x - 120 - sway / 2) < y - 90)
            planes[520:700, 1020:1260] = np.where(person, np.uint8(190), np.uint8(80)) + noise[number % 7]
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        frame.pts, frame.time_base = number, Fraction(1, rate)
        yield frame


def _looped(
    video: av.VideoStream, tuning: dict[str, str], frames: Iterator[av.VideoFrame], first: int, count: int
) -> Iterator[av.Packet]:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.thread_count = *_SIZE, "yuv420p", 1
    encoder.framerate, encoder.options = video.codec_context.framerate, dict(tuning)
    encoder.time_base = tick = 1 / encoder.framerate
    packets = [*(packet for frame in frames for packet in encoder.encode(frame)), *encoder.encode()]
    for index in range(count):
        source, shift = packets[index % len(packets)], index - index % len(packets)
        packet = av.Packet(bytes(source))
        packet.stream, packet.time_base, packet.is_keyframe = video, tick, source.is_keyframe
        packet.pts, packet.dts, packet.duration = source.pts + shift, source.dts + shift, 1
        yield packet
