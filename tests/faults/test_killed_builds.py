"""SIGKILL during a build."""

from studypath.store.turns import Turn
from tests.stored import rows_of

MADE = ("head", "models", "graph_builds", "graph_names", "inferred_concepts", "inferred_facts")


def listed(school):
    return [(item.resource, item.score) for item in school.recommend("learner-0")]


def test_the_last_model_or_the_new_one_serves(served, killer):
    with served.open() as school:
        # With three kept, the build also has one to remove.
        for _ in range(2):
            school.build("popularity")
        data, lists, graphs = rows_of(school, but=MADE), {3: listed(school)}, [school._store.inferred()]
    with killer.finished("build") as place, place.open() as school:
        lists[4] = listed(school)
        graphs.append(school._store.inferred())
    assert lists[3] != lists[4] and graphs[0] != graphs[1]

    def check(place, acknowledged):
        with place.open() as school:
            store = school._store
            version = store.head().model
            assert version == 4 or not acknowledged
            assert listed(school) == lists[version]
            assert store.inferred() in (graphs if version == 3 else graphs[1:])
            assert rows_of(school, but=MADE) == data
            for kept in store.versions.published():
                store.versions.open(kept, fall_back=False, thorough=True)
            with Turn(store.database, store.folder, "build.lock") as turn:
                assert turn.take(seconds=30)
            store.publish_model({}, {})
            numbered = {int(path.name) for path in (store.folder / "models").glob("[0-9]*")}
            assert numbered == store.versions.published().keys()
        return version

    assert killer.killed("build", check) == {3, 4}
