"""Recordings to timed segments: speech, slides and emphasis."""

import os
from collections.abc import Sequence
from pathlib import Path

from studypath.data.segments import Content, Segment
from studypath.errors import StudypathError, missing_extra
from studypath.progress import Progress, silent

VIDEO_SUFFIXES = frozenset({".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv", ".webm", ".wmv"})
AUDIO_SUFFIXES = frozenset({".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"})

PARTLY_DAMAGED = "Part of the recording is damaged or missing; the rest was read."
_MOST_CORES = 4

# Both libraries report usage unless told otherwise before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def cores() -> int:
    """How many to give to recordings. Each takes hundreds of megabytes."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(int(limit) if limit.isdigit() else usable, _MOST_CORES))


def read_recording(
    path: Path,
    thumbnails: Path,
    captions: Sequence[Segment] | None = None,
    speech_model: str | None = None,
    progress: Progress = silent,
) -> Content:
    """What is said and shown in a video or audio file, in order of time. Each slide's picture goes to `thumbnails`.

    Speech is recognised only where `captions` is None, by `speech_model`: a Whisper model's hub name or folder.
    """
    try:
        from studypath.media.timeline import read_timeline

        return read_timeline(path, thumbnails, captions, speech_model, progress)
    except ImportError as error:
        if error.name == "cv2" and not isinstance(error, ModuleNotFoundError):
            raise StudypathError(
                f"OpenCV cannot load ({error}). Its desktop build needs display libraries. Run: "
                "pip uninstall -y opencv-python opencv-python-headless && pip install opencv-python-headless"
            ) from error
        raise missing_extra("media", "Reading video and audio") from error
