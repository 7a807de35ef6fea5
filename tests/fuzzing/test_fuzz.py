"""The fuzzer's own parts, and the cases that once found a fault. The fuzzing itself is no part of the tests."""

from random import Random

import pytest

from fuzz import cases, seeds, targets
from fuzz.mutation import Mutator
from tests.activity import lines, statement
from tests.ingest.exports.builders import CAPTIONS, activity, moodle

NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
SEEDS = {
    "tables": {"events.csv": "learner,resource,time,progress\nann,v1,2024-03-14 09:30,50%\n"},
    "texts": {"talk.srt": CAPTIONS},
    "logs": {"log.jsonl": lines(statement("played", 0, time=0, length=100))},
    "exports": moodle([({"name": "Week"}, [activity(9, "Stacks", content="<p>A stack.</p>")])]),
    "scores": {"a.mxl/a.xml": f"<score-partwise><part><measure>{NOTE * 4}</measure></part></score-partwise>"},
}
REGRESSIONS = sorted((seeds.ROOT / "fuzz" / "regressions").glob("*.case"))


def seed_of(target):
    return cases.encoded({name: text.encode() for name, text in SEEDS[target].items()})


def mutants(originals, count):
    mutate = Mutator(originals, lambda content, most: content[:-1])
    return [mutate(Random(number).choice(originals), 5000, number) for number in range(count)]


@pytest.mark.parametrize("target", seeds.TESTS)
def test_a_seed_is_read_and_so_are_many_of_its_mutants(target):
    assert targets.read_files(seed_of(target))
    changed = set(mutants([seed_of(target)], 30)) - {seed_of(target)}
    assert sum(map(targets.read_files, changed)) >= 8


def test_typed_seeds_and_their_mutants_raise_only_our_error(school, tmp_path):
    seeds.collect("typed", tmp_path / "seeds")
    found = [path.read_bytes() for path in sorted((tmp_path / "seeds").iterdir())]
    read = targets.typed_into(school)
    assert sum(map(read, found + mutants(found, 100))) > len(found) / 2


def test_seeds_are_collected_from_the_tests(monkeypatch, tmp_path):
    monkeypatch.setitem(seeds.TESTS, "texts", "tests/readers/captions")
    seeds.collect("texts", tmp_path)
    assert sum(targets.read_files(path.read_bytes()) for path in tmp_path.iterdir()) > 3


@pytest.mark.parametrize("path", REGRESSIONS, ids=lambda path: path.stem)
def test_a_case_that_was_a_fault_is_read_or_refused(path):
    assert cases.decoded(path.read_bytes())
    for options in targets.OPTIONS:
        targets.read_files(path.read_bytes(), options)
