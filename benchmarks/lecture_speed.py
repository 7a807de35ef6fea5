"""Time and memory to read a 720p slide lecture, with and without captions, beside the plain way to do it.

Needs the media extra and espeak-ng. Each step is a process of its own, so that its peak memory is its own.
"""

import argparse
import json
import os
import random
import re
import sys
import time
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.process import REPOSITORY, run
from benchmarks.report import megabytes, print_heading, print_table, seconds
from benchmarks.timing import CORES

_FOLDER = REPOSITORY / "benchmarks" / ".lectures"
_REFERENCE_SPEECH, _REFERENCE_FRAMES = 60, 10
"""Seconds of the lecture on which the reference is timed."""

_TOPICS = (
    *("binary search", "hash tables", "linked lists", "priority queues", "shortest paths", "spanning trees"),
    *("dynamic programming", "random sampling", "linear regression", "decision trees", "neural networks"),
    *("virtual memory", "file systems", "message passing", "public keys", "error correction", "query planning"),
    *("garbage collection", "type checking", "load balancing", "data compression", "image filters", "page ranking"),
    *("string matching", "network flow", "parallel sorting", "feature selection", "unit testing", "state machines"),
    "signal processing",
)
_SPOKEN = (
    "Now let us look at {0}, and see how it differs from {1}.",
    "The main idea behind {0} is to avoid doing the same work twice.",
    "For example, a large library could use {0} to answer questions quickly.",
    "Why would anyone prefer {0} when memory is scarce?",
    "You may remember that we met a similar problem with {1} last week.",
    "In practice the cost depends on the size of the input and on the machine.",
    "Many students find {0} confusing at first, so take your time with it.",
    "If we double the amount of data, the running time grows only a little.",
    "There is a short proof in the notes, which you should read at home.",
    "Notice that nothing here requires any knowledge of {1}.",
    "A common mistake is to forget the case where the input is empty.",
    "Engineers often combine {0} with {1} in real systems.",
    "Try to work through a small example with pen and paper.",
    "We will return to this point in the next exercise class.",
    "That is all.",
)
_SHOWN = (
    "Builds on what we know of {1}",
    "Often faster than {1}",
    "Why {0} can save memory",
    "Worst case and average case of {0}",
    "Typical uses of {0} in industry",
    "Compare the results with {1}",
    "Open problems in {0}",
    "Exercise: apply {0} by hand",
)


def generate(video: Path, minutes: int) -> None:
    from benchmarks.lecture_studio import Scene, record

    chance, scenes = random.Random(0), []
    for minute in range(minutes):
        topic = _TOPICS[minute % len(_TOPICS)]
        lines, said = (
            [pattern.format(topic, chance.choice(_TOPICS)) for pattern in chance.sample(patterns, count)]
            for patterns, count in ((_SHOWN, 6), (_SPOKEN, len(_SPOKEN)))
        )
        scenes.append(Scene(topic.capitalize(), lines, said, (None, "chart", "figure")[minute % 3], 60))
    captions = record(video, scenes, loop=10)
    shown = [text for scene in scenes for text in (scene.title, *scene.lines)]
    video.with_suffix(".json").write_text(json.dumps({"captions": captions, "shown": shown}))


def read(video: Path, model: str, with_captions: bool) -> dict[str, float]:
    from studypath.data.segments import SCREEN, SPEECH, TITLE, Segment
    from studypath.media import read_recording

    truth = json.loads(video.with_suffix(".json").read_text())
    captions = [Segment(*row) for row in truth["captions"]]
    with TemporaryDirectory() as thumbnails:
        segments = read_recording(video, Path(thumbnails), captions if with_captions else None, model).segments
    said, shown = ([s.text for s in segments if s.modality in kinds] for kinds in ({SPEECH}, {TITLE, SCREEN}))
    return {
        "cpu": time.process_time(),
        "slides": max(segment.page or 0 for segment in segments),
        "said": _share_found([caption.text for caption in captions], said),
        "shown": _share_found(truth["shown"], shown),
    }


def reference(video: Path, model: str) -> dict[str, float]:
    """Seconds per second of lecture, for faster-whisper and then RapidOCR with their defaults, on every core."""
    from studypath.media.whisper import converted_model  # noqa: I001  (turns telemetry off, so it comes first)

    import av
    from faster_whisper import WhisperModel
    from rapidocr import RapidOCR

    from studypath.media.container import Reading
    from studypath.media.sound import RATE, blocks

    threads = int(os.environ.get("OMP_NUM_THREADS", CORES))
    whisper = WhisperModel(str(converted_model(model, lambda _: None)), "cpu", compute_type="int8", cpu_threads=threads)
    ocr = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": threads})
    # faster-whisper's own decoder does not work with PyAV 19. Decoding is not timed.
    samples = next(blocks(video, Reading()))[1][: _REFERENCE_SPEECH * RATE]
    started = time.perf_counter()
    list(whisper.transcribe(samples)[0])
    transcribed = time.perf_counter()
    with av.open(video) as container:
        for frame in islice(container.decode(video=0), 0, 30 * _REFERENCE_FRAMES, 30):
            ocr(frame.to_ndarray(format="bgr24"))
    return {
        "speech": (transcribed - started) / _REFERENCE_SPEECH,
        "screen": (time.perf_counter() - transcribed) / _REFERENCE_FRAMES,
    }


def _share_found(truth: list[str], found: list[str]) -> float:
    wanted, got = (re.findall(r"\w+", " ".join(texts).lower()) for texts in (truth, found))
    return sum(block.size for block in SequenceMatcher(None, wanted, got, False).get_matching_blocks()) / len(wanted)


def fetch(model: str) -> None:
    from studypath.media.whisper import converted_model

    converted_model(model, lambda _: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--step", choices=("generate", "fetch", "speech", "captions", "reference"), help="run it alone")
    options = parser.parse_args()
    video = _FOLDER / f"lecture-{options.minutes}.mp4"
    steps = {
        "generate": lambda: generate(video, options.minutes),
        "fetch": lambda: fetch(options.model),
        "speech": lambda: read(video, options.model, with_captions=False),
        "captions": lambda: read(video, options.model, with_captions=True),
        "reference": lambda: reference(video, options.model),
    }
    _FOLDER.mkdir(exist_ok=True)
    if options.step:
        print(json.dumps(steps[options.step]()))
        return

    def step(name: str):
        finished = run(sys.executable, "-m", "benchmarks.lecture_speed", *sys.argv[1:], "--step", name)
        return finished, json.loads(finished.output.splitlines()[-1])

    def rows():
        for name, label in ("speech", "studypath, no captions"), ("captions", "studypath, with captions"):
            finished, found = step(name)
            cost = seconds(finished.seconds), seconds(found["cpu"]), megabytes(finished.peak_bytes)
            said = f"{found['said']:.1%}" if name == "speech" else "-"
            yield [label, *cost, str(found["slides"]), f"{found['shown']:.1%}", said]
        _, rates = step("reference")
        for label, rate in ("no captions", sum(rates.values())), ("with captions", rates["screen"]):
            yield [f"Reference, {label} (extrapolated)", f"{rate * 60 * options.minutes:.0f} s", *["-"] * 5]

    if not video.with_suffix(".json").exists():
        step("generate")
    step("fetch")
    print_heading("Reading a lecture", None)
    print_table(
        f"{options.minutes} minutes at 720p and 30 frames a second, with one slide a minute, a speaker's inset and "
        f"synthetic speech; {options.model}. The reference transcribes, then reads one frame a second; it is "
        f"extrapolated from {_REFERENCE_SPEECH} s of speech and {_REFERENCE_FRAMES} frames.",
        ("", "Time", "CPU time", "Peak memory", "Slides", "Shown words found", "Spoken words found"),
        rows(),
    )


if __name__ == "__main__":
    main()
