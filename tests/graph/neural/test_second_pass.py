import re
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest

from studypath.data.records import Resource
from studypath.data.sparse import Sparse
from studypath.errors import StudypathError
from studypath.graph import neural
from studypath.graph.corpus import Corpus, Extraction, Mentions
from studypath.graph.facts import INFERRED, KEPT, PREREQUISITE_OF, Concept, Evidence, Fact
from studypath.graph.neural import rescore_relations, tag_concepts
from studypath.graph.neural.paths import Paths

NAMES = [f"z{first}{second}" for first in "abcd" for second in "efghi"]
FRAMES = ["now we define {} with care.", "a {} is useful in practice.", "here is how {} helps us all."]


def course(lessons, names=NAMES):
    """The lessons, and a first pass that found exactly `names` in them."""
    corpus = Corpus.of([Resource(f"lesson-{number}", description=text) for number, text in enumerate(lessons)])
    rows = [
        (names.index(word[0]), passage, *word.span())
        for passage, text in enumerate(lessons)
        for word in re.finditer(r"\w+", text)
        if word[0] in names
    ]
    mentions = Mentions(*np.array(rows, int).reshape(-1, 4).T)
    teaching = Sparse.from_entries(mentions.passage, mentions.concept, 0.2, (len(lessons), len(names)))
    return corpus, Extraction([Concept(name, name) for name in names], mentions, teaching, [])


def lesson(name):
    return " ".join(frame.format(name) for frame in FRAMES)


def guess(source, target, confidence):
    return Fact(source, PREREQUISITE_OF, target, confidence, INFERRED, (Evidence(None, "order", "Comes first."),))


def test_the_tagger_finds_a_concept_that_the_first_pass_missed(encoder):
    done = []
    corpus, first_pass = course([*map(lesson, NAMES * 2), lesson("zebra"), "a zebra is useful in practice."])
    (found,) = tag_concepts(corpus, first_pass, lambda stage, share: done.append(share), encoder)
    assert (found.name, found.kind, found.origin) == ("zebra", "concept", INFERRED)
    assert KEPT <= found.confidence <= 1
    assert done == sorted(done) and done[-1] == 1


def test_the_classifier_overturns_guesses_that_go_against_the_known_order(encoder):
    pairs = list(combinations(NAMES, 2))
    hidden = [(NAMES[place], NAMES[place + 10]) for place in range(8)]
    known = [Fact(a, PREREQUISITE_OF, b) for a, b in pairs if (a, b) not in hidden]
    right, wrong = [guess(a, b, 0.45) for a, b in hidden], [guess(b, a, 0.55) for a, b in hidden]
    inferred = [*right, *wrong, guess("lesson-0", "lesson-1", 0.6)]
    rescored = rescore_relations(*course(list(map(lesson, NAMES))), inferred, known, encoder=encoder)
    assert [fact.confidence for fact in rescored] == [0.55] * 8 + [0.45] * 8 + [0.6]
    assert [fact._replace(confidence=0) for fact in rescored] == [fact._replace(confidence=0) for fact in inferred]


@pytest.mark.parametrize("lessons", [[], ["nothing is named here."], [lesson(NAMES[0])]])
def test_with_too_little_to_learn_from_no_encoder_is_loaded(lessons, tmp_path):
    inferred = [guess(*NAMES[:2], 0.9)]
    assert tag_concepts(*course(lessons), encoder=str(tmp_path)) == []
    assert rescore_relations(*course(lessons), inferred, encoder=str(tmp_path)) == inferred


def test_paths_leave_out_the_edge_in_question():
    paths = Paths({(0, 0, 1): 1.0, (0, 0, 2): 0.75, (1, 2, 2): 0.5, (3, 1, 4): 1.0}, 5)
    joined, alone = paths.between([(0, 1), (3, 4)])
    assert joined[0].reshape(3, 6).tolist() == [[0.75, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0.5], [0] * 6]
    assert not joined[1:].any() and not alone.any()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(neural, "find_spec", lambda name: None)
    with pytest.raises(StudypathError, match=r"studypath\[neural\]"):
        tag_concepts(*course([]))


def test_importing_the_package_leaves_pytorch_unloaded():
    script = "import sys, studypath.graph.neural; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
