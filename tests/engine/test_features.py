import numpy as np

from studypath import Workspace
from studypath.engine.features import features, groups_of
from tests.schools import CATALOGUE, write_tables


def test_each_feature_is_the_same_when_only_its_group_is_worked_out(tmp_path):
    with Workspace(tmp_path / "school") as school:
        school.ingest(write_tables(tmp_path / "tables", **CATALOGUE))
        school.build()
        standing = school._standing(None, ["algebra0", "algebra1"])
    candidates = np.arange(len(standing.catalogue), dtype=np.int32)[None]
    given = standing.recommender.main.blend, standing.catalogue, standing.history, candidates, candidates.astype("f")
    whole = features(*given)
    for name, values in whole.items():
        few = features(*given, groups=groups_of([name]))
        assert len(few) < len(whole)
        np.testing.assert_array_equal(few[name], values)
