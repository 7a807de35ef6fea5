from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath import StudypathError
from studypath.platform.jobs import Jobs
from studypath.platform.schedule import WEEKDAYS, Rule, Schedule

PARIS = ZoneInfo("Europe/Paris")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.sampled_from([("hour", 1), ("day", 25), ("week", 169)]),
    st.times(),
    st.sampled_from(WEEKDAYS),
    st.sampled_from(["UTC", "Europe/Paris", "Asia/Kathmandu", "America/New_York"]),
    st.floats(1.7e9, 1.9e9),
)
def test_the_next_time_is_ahead_and_within_one_period(period, at, weekday, zone, now):
    due = Rule(period[0], f"{at:%H:%M}", weekday, zone).next_after(now)
    local = datetime.fromtimestamp(due, ZoneInfo(zone))
    assert now < due <= now + period[1] * 3600
    assert local.minute == at.minute
    assert period[0] != "week" or WEEKDAYS[local.weekday()] == weekday


@pytest.mark.parametrize(("month", "day", "hours"), [(3, 28, [2, 3, 2]), (10, 24, [2, 2, 2])])
def test_a_daily_rule_comes_once_on_the_days_when_the_clocks_change(month, day, hours):
    rule, moment, found = Rule("day", "02:30", timezone=PARIS.key), datetime(2026, month, day, tzinfo=PARIS), []
    for _ in hours:
        found.append(moment := datetime.fromtimestamp(rule.next_after(moment.timestamp()), PARIS))
    assert [(one.day, one.hour) for one in found] == list(enumerate(hours, day))


@pytest.mark.parametrize(
    "rule", [Rule("month"), Rule("day", "24:00"), *(Rule("day", timezone=zone) for zone in ("Mars", "", "Europe"))]
)
def test_a_rule_that_makes_no_sense_is_refused(rule):
    with pytest.raises(StudypathError):
        rule.check()


def test_missed_times_give_one_build_however_many_servers_look(store):
    schedule, jobs = Schedule(store), Jobs(store)
    due = schedule.set(Rule("hour")).due
    with jobs._records.lock("build") as turn:
        assert turn.take()
        assert schedule.start_if_due(jobs, due - 1) is None
        job = schedule.start_if_due(jobs, due + 9000)
        assert (job.kind, job.state) == ("build", "queued")
        assert Schedule(store).start_if_due(jobs, due + 9000) is None
        assert schedule.get().due == due + 3 * 3600
        assert schedule.set(None).due is None
        assert schedule.start_if_due(jobs, due + 10**6) is None
