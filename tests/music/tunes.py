"""Small scores in each format."""

import zipfile

import pytest

from studypath.demo.notation import musicxml

ODE = "E4:1 E4 F4 G4 | G4 F4 E4 D4 | C4 C4 D4 E4 | E4:1.5 D4:0.5 D4:2 | " * 2 + "E4:1 G4 C5 B4 | A4 F4 D4 B3 | C4:4"
JIG = "D5:0.5 | G4 B4 D5 G5 F#5 E5 | D5 B4 G4 A4:1 F#4:0.5 | G4 B4 D5 E5 C5 A4 | F#4 A4 F#4 G4:1"


def written(path, *staves, **details):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(musicxml(staves, **details))
    return path


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def midi(path, notes, *meta):
    """`notes` are each an onset, a length and a pitch; `meta` is each a type and its fields."""
    mido = pytest.importorskip("mido")
    events = sorted(event for at, length, pitch in notes for event in ((at, 64, pitch), (at + length, 0, pitch)))
    track, now = mido.MidiTrack(mido.MetaMessage(kind, **fields) for kind, fields in meta), 0
    for time, velocity, pitch in events:
        track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=round(time * 480) - now))
        now = round(time * 480)
    mido.MidiFile(tracks=[track]).save(path)
    return path
