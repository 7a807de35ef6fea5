"""Opens a recording, and follows how far one of its tracks has been read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from studypath.data.segments import UnreadableLecture

Packet: TypeAlias = "av.Packet[Any]"

LONGEST_HOURS = 24
_MOST_PIXELS = 8192 * 4320

# FFmpeg picks a format by content, so a playlist named `.mp4` could make it read other files or the network.
_LOCAL_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": "aac,aiff,asf,avi,flac,flv,matroska,mov,mp3,mpeg,mpegts,mpegvideo,ogg,wav",
}
# A tag need not be UTF-8. PyAV 18 fails on one unless told otherwise; 19 lacks the option, and gives lone surrogates.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}


def open_recording(path: Path) -> InputContainer:
    try:
        if not path.stat().st_size:
            raise UnreadableLecture("The file is empty.")
        return av.open(f"file:{path.absolute()}", container_options=_LOCAL_ONLY, **_ANY_TAGS)
    except (FileNotFoundError, PermissionError) as error:
        raise UnreadableLecture(f"The file cannot be opened: {error.strerror}.") from error
    except av.FFmpegError as error:
        raise UnreadableLecture("The file is corrupt, cut short, or not a video or audio recording.") from error


def picture_of(container: InputContainer) -> av.VideoStream | None:
    """The largest video track. An audio file's cover art is not one."""
    tracks = [s for s in container.streams.video if s.codec_context and not s.disposition & Disposition.attached_pic]
    return max(tracks, key=lambda track: track.width * track.height, default=None)


def sound_of(container: InputContainer) -> av.AudioStream | None:
    return next((track for track in container.streams.audio if track.codec_context), None)


def survey(path: Path) -> tuple[float, bool, bool]:
    """The length that the file declares, or 0, and whether it has a picture and sound."""
    with open_recording(path) as container:
        seconds = (container.duration or 0) / av.time_base
        picture, sound = picture_of(container), sound_of(container)
        if picture is None and sound is None:
            raise UnreadableLecture("The file has no video or audio track in a known encoding.")
        if seconds > LONGEST_HOURS * 3600:
            raise UnreadableLecture(f"The recording is longer than {LONGEST_HOURS} hours. Split it.")
        if picture is not None and picture.width * picture.height > _MOST_PIXELS:
            raise UnreadableLecture("The picture is larger than 8K. Scale it down.")
        return seconds, picture is not None, sound is not None


def tags_of(path: Path) -> dict[str, str]:
    """Such as `title` and `composer`. Ogg keeps them with the sound track."""
    with open_recording(path) as container:
        sound = sound_of(container)
        tags = {**(sound.metadata if sound else {}), **container.metadata}
    return {_legible(name).lower(): _legible(value) for name, value in tags.items()}


def _legible(tag: str) -> str:
    return tag.encode(errors="surrogateescape").decode(errors="replace").replace("\0", "").strip()


@dataclass
class Reading:
    """One track's reading, which another thread may watch or stop."""

    seconds: float = 0.0
    """How far its packets have reached."""
    damaged: bool = False
    stopped: bool = False

    def falls_short_of(self, declared: float) -> bool:
        return self.seconds < 0.9 * declared - 2

    def packets(self, container: InputContainer, track: Stream) -> Iterator[Packet]:
        try:
            for packet in container.demux(track):
                if self.stopped:
                    return
                if packet.pts is not None and packet.time_base:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base) - origin_of(container)
                    self.seconds = max(self.seconds, end)
                if packet.size:
                    yield packet
        except av.FFmpegError:
            self.damaged = True

    def decode(self, track: av.AudioStream | av.VideoStream, packet: "Packet | None") -> list[Any]:
        """A damaged packet costs only its own frames. None drains the decoder."""
        with suppress(av.FFmpegError):
            return list(track.codec_context.decode(packet))
        self.damaged = True
        return []


def origin_of(container: InputContainer) -> float:
    """The timestamp, in seconds, that a player shows as zero."""
    return (container.start_time or 0) / av.time_base
