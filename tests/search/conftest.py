import pytest

from studypath import Workspace
from studypath.data.records import Link, Member, Resource
from tests.schools import write_tables

RESOURCES = [
    Resource("ml", "course", "Machine Learning"),
    Resource("v-vectors", "video", "Arrows", "Length and direction.", duration=200, level="Beginner", position=1),
    Resource("v-eigen", "video", "Stretching", "An eigenvector keeps its direction.", duration=900, position=2),
    Resource("v-pca", "video", "Fewer columns", duration=1500, level="Advanced", position=3, tags=("maths",)),
    Resource("v-quick", "video", "Recursion at a glance", duration=120, level="Beginner", tags=("python",)),
    Resource("v-deep", "video", "Recursion in depth", duration=3000, tags=("python",)),
    Resource("d-recursion", "document", "Notes on recursion", "Share documents by video compression."),
    Resource("d-singular", "document", "Factors", "The SVD splits a table. Long division does not."),
    Resource("v-zh", "video", "函数调用自己", "递归需要终止条件。", duration=100),
    Resource("trout", "piece", "The Trout", level="easy"),
    Resource("linden", "piece", "The Linden Tree", level="easy"),
    Resource("erlking", "piece", "The Erlking", level="hard"),
    Resource("minuet", "piece", "Minuet", level="easy"),
    Resource("draft", "video", "Zeppelin kernels", visible=False),
    Resource("club", "course", "Club"),
    Resource("inside", "video", "Secret handshake"),
]
LINKS = [
    *(Link(lesson, "part_of", "ml") for lesson in ("v-vectors", "v-eigen", "v-pca", "draft")),
    Link("inside", "part_of", "club"),
    *(Link(f"v-{concept}", "teaches", concept) for concept in ("vectors", "eigen", "pca")),
    *(Link(lesson, "teaches", "recursion") for lesson in ("v-quick", "v-deep", "v-zh")),
    Link("draft", "teaches", "kernel"),
    Link("draft", "made_by", "Count Ferdinand"),
    Link("vectors", "prerequisite_of", "eigen"),
    Link("eigen", "prerequisite_of", "pca"),
    Link("pca", "prerequisite_of", "kernel"),
    Link("algebra", "broader_than", "eigen"),
    Link("eigen", "broader_than", "svd"),
    *(Link(piece, "composed_by", "Franz Schubert") for piece in ("trout", "linden", "erlking")),
    Link("minuet", "composed_by", "Christian Petzold"),
    *(Link(piece, "in_metre", "3/4") for piece in ("linden", "erlking", "minuet")),
    Link("trout", "in_metre", "2/4"),
]
CONCEPTS = [
    ("vectors", "vector", None, ()),
    ("eigen", "eigenvector", None, ("特征向量",)),
    ("pca", "principal component analysis", "Reduces dimensions.", ()),
    ("svd", "singular value decomposition", None, ("SVD",)),
    ("recursion", "recursion", None, ("递归",)),
    ("kernel", "kernel trick", None, ()),
]


@pytest.fixture(scope="session")
def college(tmp_path_factory):
    """Shared, so tests only read it. It is not built, and so holds exactly the facts above."""
    folder = tmp_path_factory.mktemp("college")
    tables = {"resources": RESOURCES, "links": LINKS, "concepts": CONCEPTS, "members": [Member("ann", "club")]}
    with Workspace(folder / "workspace") as school:
        school.ingest(write_tables(folder / "tables", **tables))
        yield school
