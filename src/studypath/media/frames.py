"""About one frame a second from a video, without decoding the stretches in which nothing changes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import av

from studypath.media.container import Packet, Reading, open_recording, origin_of, picture_of

_LONGEST_SKIP = 12
"""Seconds. A slide that comes and goes between two key frames this close is missed."""
_DENSE = 10
"""Frames a second above which those that no other frame builds on are not needed."""
_MOST_HELD = 1500
"""Packets, for video whose timestamps do not advance."""


def sampled_frames(
    path: Path, reading: Reading, is_unchanged: Callable[[av.VideoFrame], bool]
) -> Iterator[tuple[float, av.VideoFrame]]:
    """The frames before a key frame are decoded only if it differs from what the caller saw last."""
    with open_recording(path) as container:
        track = picture_of(container)
        if track is None or track.time_base is None:
            return
        track.codec_context.thread_count = 1
        origin, tick = origin_of(container), float(track.time_base)

        def time_of(packet: Packet) -> float:
            return (packet.pts or packet.dts or 0) * tick - origin

        def decoded(group: list[Packet], rest: Iterable[Packet] = ()) -> Iterator[tuple[float, av.VideoFrame]]:
            """Each second's last frame, since a screen recorder may write no more until the next change."""
            held = None
            is_dense = bool(group) and len(group) > _DENSE * max(time_of(group[-1]) - time_of(group[0]), 1)
            track.codec_context.skip_frame = "NONREF" if is_dense else "DEFAULT"
            for packet in chain(group, rest, [None]):
                for frame in reading.decode(track, packet):
                    second = float(int(max((frame.pts or frame.dts or 0) * tick - origin, 0)))
                    if held and held[0] != second:
                        yield held
                    held = second, frame
            track.codec_context.flush_buffers()
            if held:
                yield held

        packets = reading.packets(container, track)
        group: list[Packet] = []

        def until_key_frame() -> Iterator[Packet]:
            for packet in packets:
                if packet.is_keyframe:
                    group.append(packet)
                    return
                yield packet

        for packet in packets:
            span = time_of(packet) - time_of(group[0]) if group else 0
            if packet.is_keyframe and span >= 1:
                if not (key := list(decoded([packet]))):
                    # These key frames do not stand alone, as in a live stream that refreshes strip by strip.
                    yield from decoded([*group, packet], packets)
                    return
                if len(group) > 1 and all(each.is_keyframe for each in group):
                    group = group[-1:]
                yield from key if span <= _LONGEST_SKIP and is_unchanged(key[0][1]) else decoded(group)
                group = [packet]
            elif span > _LONGEST_SKIP or len(group) > _MOST_HELD:
                begun, group = [*group, packet], []
                yield from decoded(begun, until_key_frame())
            else:
                group.append(packet)
        yield from decoded(group)
