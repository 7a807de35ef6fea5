from collections import Counter

import pytest

from studypath.errors import StudypathError
from studypath.evaluation.variants import model_names, on_graph, reseeded, settings_of
from tests.schools import CATALOGUE, dataset_of, walks

DATASET = dataset_of(**CATALOGUE, events=walks(10))


def triples(dataset, *relations):
    graph = dataset.catalogue.graph
    chosen = graph.has(*relations)
    return set(zip(graph.source[chosen], graph.relation[chosen], graph.target[chosen], strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_graph_keeps_its_shape_and_its_courses_and_tags_travel_with_links(seed):
    shuffled = on_graph(DATASET, "shuffled", seed)
    true, false = triples(DATASET, "teaches"), triples(shuffled, "teaches")
    assert len(true & false) < len(true) / 2 and triples(shuffled, "part_of") == triples(DATASET, "part_of")
    assert all(Counter(one[end] for one in true) == Counter(one[end] for one in false) for end in (0, 2))
    catalogue = shuffled.catalogue
    assert all(catalogue.graph.nodes[idea] == f"idea of {catalogue.tags[lesson][0]}" for lesson, _, idea in false)


def test_no_graph_leaves_only_the_courses():
    bare = on_graph(DATASET, "none", 0)
    assert triples(bare, *bare.catalogue.graph.relations) == triples(DATASET, "part_of") and not bare.catalogue.tagged


def test_models_get_one_spelling_and_only_networks_get_seeds():
    pytest.importorskip("torch")
    asked = ["Engine:effort=normal", "engine", "KGCN: epochs=02", "engine:effort=high"]
    assert model_names(asked) == ["engine", "kgcn:epochs=2", "engine:effort=high"]
    assert settings_of(reseeded("kgcn:seed=5", 2)).seed == 7 and reseeded("linear", 2) == "linear"


@pytest.mark.parametrize(("model", "words"), [("engine:width=3", "only setting"), ("linear:a=1", "no settings")])
def test_a_wrong_setting_is_refused(model, words):
    with pytest.raises(StudypathError, match=words):
        model_names([model])
