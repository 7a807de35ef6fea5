"""The steps that look across files, in the order in which they depend on each other."""

from studypath.graph.edits import Verdicts
from studypath.graph.music.joining import Rulings
from studypath.graph.music.labels import add_labels
from studypath.graph.music.nodes import MusicGraph
from studypath.graph.music.people import join_people
from studypath.graph.music.styles import guess_styles
from studypath.graph.music.works import join_works


def align(graph: MusicGraph, verdicts: Verdicts) -> None:
    rulings = Rulings.of(graph, verdicts)
    add_labels(graph)
    join_people(graph, rulings)
    join_works(graph, rulings)
    guess_styles(graph, verdicts)
