import pytest

from studypath.errors import StudypathError
from studypath.graph.facts import Concept
from studypath.search.names import UnknownName, id_of, mentioned, nearest, resolve
from tests.paths.schools import lesson, standing_in

NAMES = {
    "bp": "backpropagation", "rule": "chain rule", "svm": "support vector machine", "vec": "vector", "c": "C",
    "cpp": "C++", "sup": "supervised learning", "one": "Calculus I", "zh": "反向传播", "poem": "绝句", "eq": "équation",
    "field": "field", "secret": "cryptanalysis",
}  # fmt: skip


@pytest.fixture(scope="module")
def standing():
    return standing_in(
        lesson("L1", 5, "bp", title="Backpropagation"), lesson("L2", 5, "rule", title="The chain rule"),
        lesson("L3", 5, title="Wrapping up"), lesson("L4", 5, title="Wrapping up"),
        lesson("draft", 5, "secret", title="Breaking ciphers", visible=False),
        concepts=[Concept(id, name, ("SVM",) * (id == "svm")) for id, name in NAMES.items()],
    )  # fmt: skip


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("L1", "L1"), ("Backpropagation", "bp"), ("back-propagation", "bp"), ("bakcpropagation", "bp"),
        ("I want to understand backpropagation", "bp"), ("teach me backpropogation, please", "bp"),
        ("The chain rule", "rule"), ("CHAIN  RULES", "rule"), ("SVMs", "svm"), ("c++", "cpp"), ("equations", "eq"),
        ("what are support vector machines?", "svm"), ("我想学习反向传播", "zh"), ("我想了解绝句的格律", "poem"),
        ("我想学绝句", "poem"),
    ],
)  # fmt: skip
def test_what_people_type_is_resolved(standing, text, id):
    assert id_of(standing, resolve(standing, text)) == id


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("unsupervised learning", "sup"), ("Calculus II", "one"), ("quantum field theory", "field"),
        ("wrapping up", "L4"), ("vectors and the chain rule", "vec"), ("chain", "rule"),
    ],
)  # fmt: skip
def test_a_doubtful_name_is_refused_with_the_nearest(standing, text, id):
    with pytest.raises(UnknownName) as error:
        resolve(standing, text)
    assert id in dict(error.value.nearest)


@pytest.mark.parametrize("text", ["secret", "draft", "cryptanalysis", "cryptanalysys", "Breaking ciphers", "", "?!"])
def test_what_is_hidden_is_never_found(standing, text):
    assert {id_of(standing, node) for node, _ in nearest(standing, text, 50)}.isdisjoint({"secret", "draft"})
    assert mentioned(standing, f"Tell me about {text}.") == []


def test_mentions_are_the_longest_names_with_their_places(standing):
    text = "I know vectors,  but not Support Vector Machines or C++；也想学反向传播。"
    found = [(id_of(standing, node), text[start:end]) for node, start, end in mentioned(standing, text)]
    assert found == [("vec", "vectors"), ("svm", "Support Vector Machines"), ("cpp", "C++"), ("zh", "反向传播")]


def test_a_very_long_text_is_refused(standing):
    with pytest.raises(StudypathError, match="limit"):
        nearest(standing, "vector " * 1000)
