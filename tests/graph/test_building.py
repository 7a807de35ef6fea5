import pytest

from studypath import StudypathError, Workspace
from studypath.graph import neural, stored
from studypath.graph.export import export

TREES = """# Searching

A binary search tree (BST) is a tree whose keys are in order. Each node of a binary search tree has two children.
A BST finds a key quickly.
"""
HASHING = """# Hashing

A hash table is an array that is indexed by a key. A hash table has slots. A hash table finds a key quickly.
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "shelf" / "Computing").mkdir(parents=True)
    (folder / "1.md").write_text(TREES)
    (folder / "2.md").write_text(HASHING)
    return folder


@pytest.fixture
def school(tmp_path, folder, database_url):
    with Workspace(tmp_path / "workspace", database_url or "") as school:
        school.ingest(folder)
        school.build()
        yield school


def names(school):
    return {id: concept.name for id, concept in school.graph().concepts.items()}


def shorten(school, folder):
    (folder / "1.md").write_text("# BST\n\nA BST is a tree in order. Each node of a BST has a key. A BST is quick.")
    school.ingest(folder)
    school.build()
    return school.graph()


def test_confirming_keeps_a_concepts_aliases_and_definition(school):
    before = school.graph().concepts
    assert any(one.aliases and one.description for one in before.values())
    for id in before:
        school.graph_editor.confirm(id)
    for _ in range(2):
        school.build()
        after = school.graph().concepts
        assert all(after[id] == one._replace(confidence=1.0, origin="confirmed") for id, one in before.items())


def test_a_rejected_concept_stays_out_under_its_alias(school, folder):
    school.graph_editor.reject("binary search tree")
    graph = shorten(school, folder)
    assert "BST" not in names(school).values()
    assert not [fact for fact in (*graph.facts, *graph.review) if "bst" in fact.target]


def test_a_merged_concept_stays_merged_under_its_alias(school, folder):
    school.graph_editor.merge("binary search tree", "hash table")
    graph = shorten(school, folder)
    assert graph.find("BST") == graph.find("hash table")


def test_exported_links_come_back_as_the_same_concepts(school, folder, tmp_path):
    before = names(school)
    export(school.graph(), tmp_path / "links.csv")
    with Workspace(tmp_path / "fresh", "") as fresh:
        for one in (school, fresh):
            one.ingest(folder)
            one.ingest(tmp_path / "links.csv")
            one.build()
            assert before.items() <= names(one).items()
            assert len(set(names(one).values())) == len(names(one))


def test_no_model_is_served_whose_graph_was_not_saved(school, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stored, "save", interrupt)
        school.build()
    assert school.build().version == 2


def test_the_neural_pass_gets_its_encoder_and_the_files_where_they_were_ingested(school, folder, monkeypatch):
    seen = []

    def tag(corpus, _extraction, _progress, encoder):
        seen.append((encoder, [one.file for one in corpus.resources if one.file]))
        return []

    monkeypatch.setattr(neural, "find_spec", lambda _: True)
    monkeypatch.setattr(neural, "tag_concepts", tag)
    monkeypatch.setattr(neural, "rescore_relations", lambda _corpus, _extraction, facts, *_: facts)
    school.build(encoder="mine")
    assert seen == [("mine", [str(folder.resolve() / name) for name in ("1.md", "2.md")])]


def test_a_missing_neural_extra_is_reported_before_any_work(school, monkeypatch):
    monkeypatch.setattr(neural, "find_spec", lambda _: None)
    steps = []
    with pytest.raises(StudypathError, match=r"pip install 'studypath\[neural\]'"):
        school.build(neural=True, progress=lambda *step: steps.append(step))
    assert steps == []
