import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studypath.data.playback import Kind, outcomes


def signal(second, kind, position=None, target=None, segments=None, progress=None):
    return second, second * 10**6, int(kind), position, target, None, progress, None, segments


def shares(*signals, length=100):
    return [(action, progress) for _, _, action, progress, _ in outcomes(signals, length)]


PLAY = signal(0, Kind.PLAY, 0)


@pytest.mark.parametrize(
    ("later", "seen"),
    [
        ([], 0),
        ([signal(30, Kind.PAUSE, 30)], 0.3),
        ([signal(30, Kind.PAUSE)], 0.3),
        ([signal(100, Kind.END)], 1),
        ([signal(10, Kind.SEEK, 10, 90), signal(20, Kind.END, 100)], 0.2),
        ([signal(30, Kind.SEEK, 30, 10), signal(60, Kind.PAUSE, 40)], 0.4),
        ([signal(10, Kind.PAUSE, 10), signal(11, Kind.SEEK, 10, 50), signal(12, Kind.PAUSE, 60)], 0.1),
        ([signal(2, Kind.PLAY, 80), signal(12, Kind.PAUSE, 90)], 0.1),
        ([signal(20, Kind.PLAY, 20)], 0.2),
        ([signal(50, Kind.PAUSE, 80, segments="0[.]20[,]10[.]30[,]70")], 0.4),
        ([signal(50, Kind.SEEK, 30, 70, segments="0[.]30[,]70")], 0.3),
        ([signal(50, Kind.PAUSE, 5, segments="0[.]500[,]x[.]nan[,]")], 1),
    ],
)
def test_only_what_was_played_counts_and_only_once(later, seen):
    assert shares(PLAY, *later) == [("watch", seen)]


def test_each_sitting_tells_all_that_was_seen_until_then():
    next_day = signal(90_000, Kind.PLAY, 20), signal(90_040, Kind.PAUSE, 60)
    assert shares(PLAY, signal(30, Kind.PAUSE, 30), *next_day) == [("watch", 0.3), ("watch", 0.6)]
    assert shares(PLAY, signal(3600, Kind.PAUSE, 3600), length=4000) == [("watch", 0.9)]
    assert shares(PLAY, signal(90_000, Kind.PAUSE, 50)) == [("watch", 0), ("watch", 0)]


def test_without_a_length_the_end_or_the_players_word_serves():
    assert shares(PLAY, length=None) == [("watch", 0)]
    assert shares(PLAY, signal(9, Kind.PAUSE, 9), length=None) == [("watch", None)]
    assert shares(PLAY, signal(9, Kind.PAUSE, 9, progress=0.5), length=None) == [("watch", 0.5)]
    assert shares(signal(0, Kind.PLAY, 30), signal(9, Kind.END, 40), length=None) == [("watch", 0.25)]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 100)).map(sorted), min_size=1, max_size=8), st.randoms())
def test_progress_is_the_share_of_seconds_played_in_any_order_of_arrival(spans, chance):
    signals = []
    for number, (start, end) in enumerate(spans):
        signals += [signal(200 * number, Kind.PLAY, start), signal(200 * number + 101, Kind.PAUSE, end)]
    chance.shuffle(signals)
    played = {second for start, end in spans for second in range(start, end)}
    assert shares(*signals) == [("watch", pytest.approx(len(played) / 100))]
