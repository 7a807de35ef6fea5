from studypath.data.dataset import history_of
from studypath.data.records import GOAL, KNOWS, LACKS, LIKES, Link, Statement
from studypath.models.goal import GoalScorer
from studypath.models.graph import GraphScorer
from studypath.models.readiness import ReadinessScorer
from tests.schools import dataset_of, taking, videos

LINKS = [
    *(Link(f"v{number}", "teaches", concept) for number, concept in enumerate("ABCD")),
    Link("A", "prerequisite_of", "C", group="either"),
    Link("B", "prerequisite_of", "C", group="either"),
    Link("C", "prerequisite_of", "D"),
]
DATASET = dataset_of(resources=videos(5), links=LINKS)


def scores(scorer, stance, subject, events=(), catalogue=DATASET.catalogue):
    history = history_of(events, (), catalogue, 5.0, [Statement("ann", stance, subject, 10.0)])
    return scorer.from_catalogue(catalogue).scores(history)[0]


def test_a_goal_pulls_hardest_on_what_can_be_taken_now_and_needs_one_alternative():
    a, b, c, d, unrelated = scores(GoalScorer, GOAL, "D")
    assert a == b > c == d > unrelated == 0
    a, b, c, d, _ = scores(GoalScorer, GOAL, "D", taking("v0", action="watch"))
    assert c > d > a == b == 0


def test_a_liking_fades_with_later_steps():
    earlier, later = (scores(GoalScorer, LIKES, "A", taking("v1", "v2", time=time))[0] for time in (0.0, 20.0))
    assert earlier > later > 0


def test_knowing_unlocks_and_lacking_blocks_until_later_evidence():
    a, _, c, d, unrelated = scores(ReadinessScorer, KNOWS, "A")
    assert a < d < unrelated < c
    _, _, c, d, _ = scores(ReadinessScorer, LACKS, "C")
    assert d < -0.5 < 0.5 < c
    assert scores(ReadinessScorer, LACKS, "C", taking("v2", action="watch", time=20.0))[3] > 0


def test_spare_links_serve_goals_and_no_other_scorer():
    catalogue = DATASET.catalogue.with_spare(
        [("v0", "teaches", "A"), ("v0", "teaches", "E"), ("v4", "teaches", "E")], {}
    )
    assert scores(GoalScorer, GOAL, "E", catalogue=catalogue.updated([])).nonzero()[0].tolist() == [0, 4]
    assert not GraphScorer.fit(DATASET)._linking(catalogue, catalogue.numbers(catalogue.ids)).shared(0, 4)


def test_a_doubtful_prerequisite_pulls_less():
    catalogue = DATASET.catalogue.updated([], [Link("v4", "teaches", "E"), Link("E", "prerequisite_of", "D", 0.7)])
    a, *_, doubtful = scores(GoalScorer, GOAL, "D", catalogue=catalogue)
    assert 0 < doubtful < a / 10
