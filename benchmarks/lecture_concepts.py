"""How much reading the screen adds to captions, in finding the concepts that a lecture teaches.

Needs the media extra and espeak-ng.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.lecture_scripts import SCRIPTS
from benchmarks.lecture_studio import record
from benchmarks.report import print_heading, print_table
from studypath.data.records import Resource
from studypath.data.segments import Segment
from studypath.graph.concepts import extract_concepts
from studypath.graph.corpus import Corpus
from studypath.graph.facts import KEPT, TEACHES
from studypath.media import read_recording
from studypath.readers.roles import with_roles


def taught(lectures: Sequence[Sequence[Segment]]) -> set[tuple[int, str]]:
    """Each lecture's number with each concept that it is found to teach. The lectures have no titles to help."""
    segments = {str(number): with_roles(lecture) for number, lecture in enumerate(lectures)}
    extraction = extract_concepts(Corpus.of([Resource(id, "video") for id in segments], segments))
    names = {concept.id: concept.name for concept in extraction.concepts if concept.kind == "concept"}
    return {
        (int(fact.source), _plain(names[fact.target]))
        for fact in extraction.facts
        if fact.relation == TEACHES and fact.confidence >= KEPT and fact.target in names
    }


def _plain(name: str) -> str:
    return name.lower().replace("-", " ").removesuffix("s")


def _labels(*groups: str) -> set[tuple[int, str]]:
    return {
        (number, _plain(name))
        for number, script in enumerate(SCRIPTS)
        for group in groups
        for name in getattr(script, group)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--errors", action="store_true", help="list the wrong and the missed concepts")
    options = parser.parse_args()
    captions, with_captions, recognised = [], [], []
    with TemporaryDirectory() as folder:
        video = Path(folder, "lecture.mp4")
        for script in SCRIPTS:
            captions.append(record(video, script.scenes, rate=2))
            with_captions.append(read_recording(video, Path(folder), captions[-1]).segments)
            recognised.append(read_recording(video, Path(folder), None, options.model).segments)
    found = {
        "Captions alone": taught(captions),
        "Captions, screen and emphasis": taught(with_captions),
        "Recognised speech, screen and emphasis": taught(recognised),
    }
    groups = "both", "spoken", "shown"
    truth = _labels(*groups)
    f1 = {name: 200 * len(pairs & truth) / (len(pairs) + len(truth)) for name, pairs in found.items()}
    print_heading("Concepts from all modalities", None)
    print_table(
        f"{len(SCRIPTS)} synthetic lectures with {len(truth)} model-labelled concepts, a third of each kind.",
        ("", "Precision", "Recall", "F1", "Gain", "Spoken and shown", "Only spoken", "Only shown"),
        (
            [
                name,
                *(f"{100 * len(pairs & truth) / max(len(whole), 1):.1f}" for whole in (pairs, truth)),
                f"{f1[name]:.1f}",
                f"{f1[name] - f1['Captions alone']:+.1f}",
                *(f"{len(pairs & _labels(group))} of {len(_labels(group))}" for group in groups),
            ]
            for name, pairs in found.items()
        ),
    )
    for name, pairs in found.items() if options.errors else ():
        print(f"\n{name}. Wrong: {sorted(pairs - truth)}. Missed: {sorted(truth - pairs)}.")


if __name__ == "__main__":
    main()
