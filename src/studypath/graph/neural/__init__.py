"""A second pass over the graph, by networks that are trained on what the first pass found."""

from collections.abc import Collection, Sequence
from importlib.util import find_spec

from studypath.errors import missing_extra
from studypath.graph.corpus import Corpus, Extraction
from studypath.graph.facts import Concept, Fact
from studypath.progress import Progress, silent

__all__ = ["DEFAULT_ENCODER", "require_extra", "rescore_relations", "tag_concepts"]

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def tag_concepts(
    corpus: Corpus, first_pass: Extraction, progress: Progress = silent, encoder: str | None = None
) -> list[Concept]:
    """Concepts that the first pass missed; none when it found too little to learn from.

    `encoder` is a transformer's name on the Hugging Face hub, or its folder.
    """
    require_extra()
    from studypath.graph.neural.tagging import further_concepts

    return further_concepts(corpus, first_pass, encoder or DEFAULT_ENCODER, progress)


def rescore_relations(
    corpus: Corpus,
    extraction: Extraction,
    inferred: Sequence[Fact],
    known: Sequence[Fact] = (),
    rejected: Collection[tuple[str, str, str]] = (),
    progress: Progress = silent,
    encoder: str | None = None,
) -> list[Fact]:
    """The inferred facts in their order, with new confidences for each relation of which enough are `known`.

    The prerequisites that are then kept may form a cycle.
    """
    require_extra()
    from studypath.graph.neural.rescoring import relation_odds, reranked

    triples = [fact.triple for fact in inferred]
    odds = relation_odds(corpus, extraction, inferred, known, rejected, triples, encoder or DEFAULT_ENCODER, progress)
    return reranked(inferred, odds)


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise missing_extra("neural", "The neural pass")
