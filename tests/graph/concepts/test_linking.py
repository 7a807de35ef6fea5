import pytest

from studypath.data.records import Resource
from studypath.graph.facts import Concept


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("Line_(geometry)", "Two Lines meet.", ["Lines"]),
        ("matrix", "We add matrices.", ["matrices"]),
        ("hypothesis", "Both hypotheses fail.", ["hypotheses"]),
        ("cache", "Two caches.", ["caches"]),
        ("quicksort", "Quick sort, or quick-sort.", ["Quick sort", "quick-sort"]),
        ("Dijkstra's algorithm", "Run Dijkstra’s algorithm.", ["Dijkstra’s algorithm"]),
        ("optimization", "<b>Optimisation</b> helps.", ["Optimisation"]),
        ("C++", "C and C++ differ.", ["C++"]),
        ("MAP", "A map shows the MAP estimate.", ["MAP"]),
        ("acyclic graph", "This is a cyclic graph.", []),
        ("mean", "I mean the mean.", ["mean"]),
        ("tree", "A street.", []),
        ("支持向量机", "介绍 支持向量机的原理。", ["支持向量机"]),
        ("Support vector machine (SVM)", "SVMs are support vector machines.", ["SVMs", "support vector machines"]),
        ("hash table", "A hash table (HT) is fast. Fill the HT.", ["hash table", "HT", "HT"]),
    ],
)
def test_a_name_is_found_however_it_is_written(extract, name, text, found):
    assert extract(text, given=[Concept("k", name)], discover=False).mentions == [("k", words) for words in found]


def test_the_longest_name_wins_and_a_name_beats_an_alias(extract):
    given = [Concept("bst", "binary search tree", ("tree",)), Concept("bs", "binary search"), Concept("t", "tree")]
    result = extract("Binary search trees use binary search on a tree.", given=given, discover=False)
    assert [concept for concept, _ in result.mentions] == ["bst", "bs", "t"]


def test_of_names_that_overlap_the_earlier_wins_and_leaves_the_rest_to_others(extract):
    names = "hash table", "table scan cost", "scan", "scan cost model"
    result = extract("The hash table scan cost grows.", given=[Concept(name, name) for name in names], discover=False)
    assert [concept for concept, _ in result.mentions] == ["hash table", "scan"]


def test_given_concepts_come_first_unchanged_and_are_not_found_again(extract):
    given = [Concept("K_1", "K_1"), Concept("K_2", "hash tables"), Concept("concept:bloom-filter", "Renamed")]
    result = extract("Hash tables, Bloom filters and binary heaps.", given=given)
    assert result.extraction.concepts[:3] == given
    assert list(result.concepts)[3:] == ["concept:binary-heap"]
    assert result.taught() == {"K_2", "concept:bloom-filter", "concept:binary-heap"}


@pytest.mark.parametrize("lessons", [(), (Resource("a"),), ("  \n", "?!")])
@pytest.mark.parametrize("given", [[], [Concept("k", "vector"), Concept("blank", "")]])
def test_no_text_gives_no_facts(extract, lessons, given):
    extraction = extract(*lessons, given=given).extraction
    assert (extraction.concepts, extraction.facts) == (given, [])
    assert (len(extraction.teaching), extraction.teaching.width) == (len(lessons), len(given))
