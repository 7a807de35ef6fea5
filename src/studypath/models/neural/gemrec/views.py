"""What each node reads, shows and says: its text, video and audio as weighted terms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from studypath.data.arrays import Ints
from studypath.data.dataset import Dataset
from studypath.data.records import Resource
from studypath.data.segments import REQUIREMENTS, SPEECH, TEXT, Segment, with_text
from studypath.data.sparse import Sparse, tf_idf
from studypath.models.words import terms

MODALITIES = "text", "video", "audio"
_MOST_CHARACTERS, _MOST_TERMS, _VOCABULARY = 20_000, 32, 20_000
_USUAL_EMPHASIS = 0.5

_Passages = list[tuple[str, float]]


def views_of(dataset: Dataset, nodes: Ints) -> list[Sparse]:
    """For each modality, nodes by terms. `nodes` are those of the catalogue's graph, the resources first."""
    labels = dataset.catalogue.graph.labels
    passages = [_passages(resource, dataset.segments.get(resource.id, ())) for resource in dataset.resources]
    passages += [([(labels[node] or "", 1.0)], [], []) for node in nodes[len(passages) :]]
    return [_weighted_terms(view) for view in zip(*passages, strict=True)]


def _passages(resource: Resource, segments: Sequence[Segment]) -> tuple[_Passages, _Passages, _Passages]:
    """Speech counts more where the speaker stresses it."""
    lecture = with_text(resource._replace(description=None), segments).description or ""
    own = (
        resource.title,
        *(resource.tags or ()),
        resource.requirements,
        (resource.description or "").removesuffix(lecture),
    )
    text, video, audio = [(part, 1.0) for part in own if part], _Passages(), _Passages()
    for segment in segments:
        if segment.modality == SPEECH:
            audio.append((segment.text, 0.5 + (_USUAL_EMPHASIS if segment.emphasis is None else segment.emphasis)))
        else:
            (text if segment.modality in (TEXT, REQUIREMENTS) else video).append((segment.text, 1.0))
    return text, video, audio


def _weighted_terms(view: Sequence[_Passages]) -> Sparse:
    """TF-IDF over the commonest terms. One that only a single node has says nothing about any other."""
    numbers: dict[str, int] = {}
    rows = []
    for passages in view:
        counts = defaultdict[int, float](float)
        for term, weight in _terms(passages):
            counts[numbers.setdefault(term, len(numbers))] += weight
        rows.append((np.array(list(counts), np.int32), np.log1p(list(counts.values()), dtype=np.float32)))
    starts = np.cumsum([0, *(len(columns) for columns, _ in rows)])
    columns, values = map(np.concatenate, zip(*rows, strict=True))
    found = Sparse(starts, columns, values, len(numbers))
    holders = np.bincount(found.columns, minlength=found.width)
    common = np.argsort(-holders, kind="stable")[: min((holders > 1).sum(), _VOCABULARY)]
    kept = Sparse.from_scipy(found.scipy()[:, common]).resized(len(view), max(len(common), 1))
    return tf_idf(kept).pruned(_MOST_TERMS).unit_rows()


def _terms(passages: Iterable[tuple[str, float]]) -> Iterator[tuple[str, float]]:
    room = _MOST_CHARACTERS
    for text, weight in passages:
        yield from ((term, weight) for term in terms(text[:room]))
        room = max(room - len(text), 0)
