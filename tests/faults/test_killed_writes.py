"""SIGKILL during an ingest and while events are recorded."""

from collections import Counter
from itertools import count

import pytest

from tests.faults.work import BATCHES
from tests.schools import ids
from tests.stored import rows_of


def kill_ingests(killer, work):
    with killer.origin.open() as school:
        before = rows_of(school)
    with killer.finished(work) as place, place.open() as school:
        after, checks = rows_of(school), count()

    def check(place, acknowledged):
        with place.open() as school:
            rows = rows_of(school)
            assert rows == after or (rows == before and not acknowledged), "half an ingest"
            assert ("chess6" in ids(school.recommend("learner-0", k=100))) == (rows == after)
            if not next(checks) % 8:
                school.ingest(place.folder.parent / "next")
                assert rows_of(school)["events"].total() == after["events"].total()
        return "all" if rows == after else "nothing"

    return killer.killed(work, check)


def kill_recordings(killer, work):
    def stored(school):
        events = school._store.snapshot().tables.events
        return Counter(events.filter(events["time"] >= 1.8e9).select("learner", "resource", "time").rows())

    def first(batches):
        return Counter(event[:3] for batch in BATCHES[:batches] for event in batch)

    def check(place, acknowledged):
        heard = len(acknowledged)
        with place.open() as school:
            found = stored(school)
            assert found in (first(heard), first(heard + 1)), "events were lost or doubled"
            # A caller that heard nothing sends its events again, which their ids make safe.
            if heard % 2:
                school._store.record(BATCHES[heard])
                assert stored(school) == first(heard + 1)
            assert len(school.recommend("writer-0")) == 10
        return heard, found != first(heard)

    with killer.finished(work):
        pass
    return killer.killed(work, check)


def test_an_ingest_is_all_or_nothing(served, killer):
    assert kill_ingests(killer, "ingest") == {"all", "nothing"}


def test_no_acknowledged_event_is_lost_or_doubled(served, killer):
    counts, stored_unheard = map(set, zip(*kill_recordings(killer, "record"), strict=True))
    assert counts >= set(range(1, len(BATCHES) - 1))
    assert stored_unheard == {True, False}


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_these_checks_catch_a_broken_guarantee(served, killer):
    with pytest.raises(AssertionError, match="half an ingest"):
        kill_ingests(killer, "ingest_that_commits_early")
    with pytest.raises(AssertionError, match="lost or doubled"):
        kill_recordings(killer, "record_that_acknowledges_early")
