"""SIGKILL during a migration and an erasure."""

import json

import pytest

from studypath.store.migrate import LATEST_VERSION
from tests.faults.work import ALIAS, ERASED
from tests.stored import RELEASES, assert_holds, rows_of, unpack_release, version_of

# They hold times, or hashes under a random key.
OF_THE_ERASURE = ("erasures", "suppressions", "suppression_keys", "audit", "statements")


def test_a_migration_is_all_or_nothing(place, killer):
    stored = unpack_release(RELEASES[0], place.folder.parent, place.url)
    old, answers = version_of(*place), json.loads((place.folder.parent / "answers.json").read_text())

    def check(place, acknowledged):
        version = version_of(*place)
        assert version == LATEST_VERSION or not acknowledged
        with place.open() as school:
            assert_holds(school, stored)
            scores = {item.resource: item.score for item in school.recommend("ann", k=5)}
        assert scores == pytest.approx(answers["lists"]["ann"], abs=1e-5)
        return version

    with killer.finished("migrate"):
        pass
    assert killer.killed("migrate", check) == {old, LATEST_VERSION}


def test_an_erasure_is_finished_or_finishes_on_retry(served, killer):
    (served.folder / "lists.csv").write_text(f"learner,resource\n{ERASED},chess3\nbob,chess1\n")
    with served.open() as school:
        before = rows_of(school, but=OF_THE_ERASURE)
    with killer.finished("erase") as place, place.open() as school:
        after = rows_of(school, but=OF_THE_ERASURE)

    def check(place, acknowledged):
        with place.open() as school:
            rows, past = rows_of(school, but=OF_THE_ERASURE), school.rights.erasures()
            assert rows == (after if past else before)
            assert len(school.recommend("learner-0")) == 10
            state = "finished" if past and past[0].finished else "deleted" if past else "not begun"
            assert state == "finished" or not acknowledged
            if state != "finished":
                assert school.rights.erase([ERASED]).remains == []
                assert rows_of(school, but=OF_THE_ERASURE) == after
            assert [one.finished for one in school.rights.erasures()] == [True]
            assert not school.record(ALIAS, "chess1")
        content = b"".join(path.read_bytes() for path in place.folder.rglob("*") if path.is_file())
        assert ERASED.encode() not in content and ALIAS.encode() not in content
        assert (place.folder / "lists.csv").read_text() == "learner,resource\nbob,chess1\n"
        return state

    assert killer.killed("erase", check) == {"not begun", "deleted", "finished"}
