from importlib.resources import files

import networkx
import pytest
from typer.testing import CliRunner

from studypath import Workspace
from studypath.cli.common import app
from studypath.demo.export import write_music
from studypath.errors import StudypathError
from studypath.ingest import ReadOptions, ingest
from studypath.readers.ontology import parse_ontology
from studypath.serving.pieces import analysis_of
from tests.ingest.test_ingest import write
from tests.music.tunes import JIG, ODE, written


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("music")
    write_music(folder / "tables")
    (folder / "tables" / "concepts.csv").write_text("id,name\nown-compound,Compound Time\n")
    with Workspace(folder / "workspace") as school:
        school.ingest(folder / "tables")
        school.build()
        yield school


def levels(store):
    served = {one.id: one.level for one in store.changes(0).resources if one.kind == "piece"}
    assert served == dict(store.snapshot().tables.resources.filter(kind="piece").select("id", "level").iter_rows())
    return served


def test_a_folder_of_scores_is_a_course_of_pieces(store, tmp_path):
    written(tmp_path / "Tunes" / "ode.xml", ODE, title="Ode to Joy")
    (tmp_path / "Tunes" / "torn.musicxml").write_text("<score-partwise>")
    report = ingest(store, [tmp_path / "Tunes"], ReadOptions())
    assert (report.accepted, report.rejected) == (1, 1)
    assert analysis_of(store, "tunes/ode.xml").title == "Ode to Joy"
    assert store.trait("level") == levels(store) == {"tunes/ode.xml": "easy"}
    with pytest.raises(StudypathError, match="No score"):
        analysis_of(store, "tunes")

    store.edit_resource("tunes/ode.xml", level="grade 2")
    revision = store.head().revision
    assert ingest(store, [tmp_path / "Tunes"], ReadOptions()).duplicate == 1
    assert (store.head().revision, levels(store)) == (revision, {"tunes/ode.xml": "grade 2"})


def test_a_row_follows_its_file_and_keeps_a_stated_level(store, tmp_path):
    written(tmp_path / "in" / "a.musicxml", ODE)
    table = "id,kind,file,level\none,piece,a.musicxml,\ntwo,piece,{},hard\n".format
    ingest(store, [write(tmp_path / "in", {"resources.csv": table("a.musicxml")})], ReadOptions())
    assert levels(store) == {"one": "easy", "two": "hard"}
    written(tmp_path / "in" / "a.musicxml", JIG, metre="6/8")
    ingest(store, [write(tmp_path / "in", {"resources.csv": table("")})], ReadOptions())
    assert (analysis_of(store, "one").metres, store.traits("two")) == ({"6/8": 0}, {})


def test_a_piece_is_linked_to_named_things_that_are_not_concepts(course):
    graph = course.graph()
    linked = {(fact.relation, graph.name(fact.target)) for fact in graph.about("music-minuet")}
    expected = {"composed_by": "Christian Petzold", "in_key": "G major", "in_metre": "3/4", "scored_for": "piano"}
    assert linked >= set(expected.items())
    assert graph.find("Christian Petzold") in graph.entities.keys() - graph.concepts.keys()
    assert not [concept for concept in graph.concepts.values() if "twinkle" in concept.name.lower()]


def test_pieces_and_lessons_meet_in_the_users_own_concept(course):
    graph = course.graph()
    assert {"music-compound", "music-row"} <= {fact.source for fact in graph.about("own-compound")}
    assert "music:compound-time" not in graph.concepts


def test_a_passing_figure_is_needed_and_its_bars_are_shown(course):
    shown = CliRunner().invoke(app, ["graph", "show", "music-ode", "-w", str(course.folder)]).output
    assert "“dotted rhythm” prerequisite_of “Ode to Joy”" in shown
    assert "music-ode, bar 4, score: Found in bars 4, 8, 16, of 16." in shown


def test_a_path_to_a_piece_teaches_what_it_needs_first(course):
    steps = [step.resource for step in course.path("Ode to Joy").steps]
    assert steps.index("music-stave") < steps.index("music-compound") < steps.index("music-ode")


def test_a_school_without_music_has_no_ontology(school):
    assert not [id for id in school.graph().concepts if id.startswith("music:")]


def test_the_ontology_is_closed_and_has_no_cycle(course):
    ontology = parse_ontology((files("studypath.graph.music") / "ontology.ttl").read_bytes(), "ours")
    assert {end for link in ontology.links for end in link[::2]} == {term.id for term in ontology.terms}
    assert networkx.is_directed_acyclic_graph(networkx.DiGraph([link[::2] for link in ontology.links]))
    graph = course.graph()
    assert all(graph.concept(fact.target) for fact in graph.facts if fact.relation == "teaches")
