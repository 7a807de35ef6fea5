"""What a release stored opens whole in every later one.

Each archive holds the school of `tests.schools` as that release left it: built after a concept was renamed, and then
with one more event and a hidden lesson. Beside it are the answers that the release gave.
"""

import json
import shutil
from pathlib import Path

import pytest

from studypath import Workspace


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda archive: archive.name)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path, filter="data")
    with Workspace(tmp_path / "workspace") as school:
        yield school, json.loads((tmp_path / "answers.json").read_text())


def test_its_model_gives_the_same_lists_with_reasons(stored):
    school, answers = stored
    for learner, scores in answers["lists"].items():
        items = school.recommend(learner, k=5)
        assert {item.resource: item.score for item in items} == pytest.approx(scores, abs=1e-5)
        assert items[0].reasons[0].cause != "filler"


def test_its_data_and_edits_serve_later_features_and_a_new_build(stored):
    school, answers = stored
    assert "openings" in [concept.name for concept in school.knowledge("ann").concepts]
    assert [step.resource for step in school.path("chess3", "ann").steps] == ["chess2", "chess3"]
    assert school.build().steps == answers["events"]
    assert "history3" not in [item.resource for item in school.recommend("ann", k=100)]
