"""Geology and history with concepts, as a build might have found them, and a teacher's hands."""

import pytest

from studypath.graph import following
from studypath.graph.facts import INFERRED, Concept, Evidence, Fact
from tests.schools import store_inferred

CONCEPTS = {"mineral": "geology1", "rock": "geology2", "magma": "geology3", "lava": "geology3", "dynasty": "history1"}


def found(source, relation, target, confidence=0.9, *evidence):
    return Fact(source, relation, target, confidence, INFERRED, evidence)


FACTS = [
    *(
        found(lesson, "teaches", concept, 0.9, Evidence(lesson, "speech", f"Today we meet {concept}", 75.0))
        for concept, lesson in CONCEPTS.items()
    ),
    found("geology4", "teaches", "erosion"),
    found("history2", "teaches", "erosion"),
    found("chess1", "teaches", "tempo"),
    found(
        "mineral",
        "prerequisite_of",
        "rock",
        0.8,
        Evidence("geology2", "speech", "A rock is made of minerals", 12.0),
        Evidence("history1", "speech", "The royal secret"),
        Evidence("geology2", "order", "“History Ah”, which covers “mineral”, is a prerequisite of “Geology Bg”."),
        Evidence("chess1", "text", "A speaker's note"),
        Evidence("chess2", "title", "Chess Bc"),
    ),
    found("rock", "prerequisite_of", "magma"),
    found("dynasty", "prerequisite_of", "rock"),
    found("tempo", "prerequisite_of", "erosion"),
    found("magma", "prerequisite_of", "erosion", 0.3),
    found("lava", "same_as", "magma", 0.6),
    found("dynasty", "same_as", "rock", 0.7),
]


class Teacher:
    def __init__(self, client, course="geology"):
        self.client, self.course = client, course

    def send(self, method, path, body=None, **query):
        return self.client.request(method, f"/api/v1/teach/{path}", json=body, params={"course": self.course} | query)

    def get(self, path, **query):
        response = self.send("GET", path, **query)
        assert response.status_code == 200, response.text
        return response.json()

    def edit(self, action, source, relation=None, target=None, name=None):
        body = {"action": action, "source": source, "relation": relation, "target": target, "name": name}
        return self.send("POST", "edits", body)

    def triples(self, path="links"):
        return {(one["source"]["id"], one["relation"], one["target"]["id"]) for one in self.get(path)["items"]}


@pytest.fixture
def with_concepts(web, monkeypatch):
    """No build made these findings, so the model's curriculum has them only once the whole graph is read."""
    monkeypatch.setattr(following, "MOST_CHANGES", 0)
    names = (*CONCEPTS, "erosion", "tempo")
    store_inferred(web.site.store, [Concept(name, name, confidence=0.9, origin=INFERRED) for name in names], FACTS)
    web.workspace.graph_editor.confirm("idea of french")
    return web


@pytest.fixture
def tess(with_concepts):
    return Teacher(with_concepts.client("teacher"))
