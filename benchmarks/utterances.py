"""How often free text is read exactly right, and how long a turn takes, on the demo school.

    python -m benchmarks.utterances [FILE.tsv ...] [--misses] [--workspace FOLDER [--time-only] [--learner L ...]]

A reading is its parts, joined by "; ": an intent, `want:`, `avoid:`, `know:` or `lack:` with a topic's name (after a
"?" if the demo lacks it), `level:`, `length:` or `kind:` (after a "-" if unwanted), `place:` and `hours:`.
The utterances are model-labelled. Those held out are for scoring only.
"""

import argparse
import csv
import time
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.report import milliseconds, print_heading, print_table
from studypath import Workspace
from studypath.advisor.language.reading import Reading, read
from studypath.demo import write_school

LABELLED = Path(__file__).with_name("utterances_labelled")
_TURNS_A_CONVERSATION = 8
_DEMO_LEARNERS = [f"simulated-{number:03}" for number in range(1, 51)]


def labelled(file: Path) -> dict[str, set[str]]:
    with file.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {row["text"]: set(filter(None, row["reading"].casefold().split("; "))) for row in rows}


def parts_of(reading: Reading) -> set[str]:
    parts = [
        reading.intent,
        *(f"{stance}:{'?' * (not topic.found)}{topic.name}" for topic, stance in reading.topics.items()),
        *(f"{facet}:{'-' * (not wanted)}{value}" for (facet, value), wanted in reading.constraints.items()),
        *(f"place:{place}" for place in reading.places),
        reading.hours and f"hours:{reading.hours:g}",
    ]
    return {part.casefold() for part in parts if part}


def misses(school: Workspace, file: Path) -> Iterator[tuple[str, str, str]]:
    standing = school._standing()
    for text, expected in labelled(file).items():
        if (found := parts_of(read(standing, text))) != expected:
            yield text, "; ".join(sorted(expected)), "; ".join(sorted(found))


def turn_times(school: Workspace, learners: Sequence[str | None], texts: list[str]) -> list[float]:
    """Processor time of each reply, storing included, on a second pass so that dictionaries are loaded.

    The learners take turns, since each keeps what they have said.
    """
    times, in_turn = [], cycle(learners)
    for place, text in enumerate(texts * 2):
        if place % _TURNS_A_CONVERSATION == 0:
            talk = school.advise(next(in_turn))
        started = time.process_time()
        talk.reply(text)
        times.append(time.process_time() - started)
    return times[len(texts) :]


def _accuracy(school: Workspace, file: Path) -> list[str]:
    count = len(labelled(file))
    right = count - len(list(misses(school, file)))
    return [file.stem, f"{right} of {count}", f"{right / count:.1%}"]


def _speed(school: Workspace, learners: Sequence[str | None], texts: list[str]) -> Iterator[str]:
    return map(milliseconds, np.quantile(turn_times(school, learners, texts), [0.5, 0.99, 1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(LABELLED.glob("*.tsv")))
    parser.add_argument("--misses", action="store_true", help="List what was misread, instead of the figures.")
    parser.add_argument("--workspace", type=Path, help="A built workspace, which gains conversations.")
    parser.add_argument("--time-only", action="store_true", help="For a workspace that is not the demo.")
    parser.add_argument(
        "--learner", nargs="+", default=_DEMO_LEARNERS, help="Whose turns to time, beside a newcomer's."
    )
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Workspace(options.workspace or folder, database="") as school:
        if not options.workspace:
            write_school(Path(folder, "tables"))
            school.ingest(Path(folder, "tables"))
            school.build()
        print_heading("Free text", None)
        if options.misses:
            rows = (miss for file in options.files for miss in misses(school, file))
            print_table("Misread", ("Text", "Expected", "Read"), rows)
            return
        if not options.time_only:
            rows = (_accuracy(school, file) for file in options.files)
            print_table("Model-labelled utterances", ("Set", "Read exactly", "Share"), rows)
        texts = [text for file in options.files for text in labelled(file)]
        groups = {"A newcomer": [None], "With a history": options.learner}
        rows = ([label, *_speed(school, learners, texts)] for label, learners in groups.items())
        print_table("Time of a turn", ("Learner", "Median", "99th percentile", "Slowest"), rows)


if __name__ == "__main__":
    main()
