"""The CRF against an enumeration of every tagging."""

from itertools import pairwise, product

import pytest
import torch

from studypath.graph.neural.crf import Crf, Span, spans_of
from studypath.training.trainer import seeded

LENGTHS = [4, 1, 3]
MASK = torch.arange(4) < torch.tensor(LENGTHS)[:, None]


@pytest.fixture(params=range(3))
def case(request):
    """A CRF, emissions, and for each sequence the probability of every well-formed tagging."""
    with seeded(request.param):
        crf, emissions = Crf(2).requires_grad_(False), 2 * torch.randn(3, 4, 5)
        crf.transitions.normal_()
    tables = []
    for scores, length in zip(emissions, LENGTHS, strict=True):
        totals = {}
        for tags in product(range(5), repeat=length):
            moves = list(pairwise((0, *tags)))
            if all(after not in (2, 4) or before in (after - 1, after) for before, after in moves):
                totals[tags] = sum(crf.transitions[move] + scores[at, move[1]] for at, move in enumerate(moves))
        tables.append(dict(zip(totals, torch.stack(list(totals.values())).softmax(0).tolist(), strict=True)))
    return crf, emissions, tables


def test_viterbi_finds_the_likeliest_tagging(case):
    crf, emissions, tables = case
    assert crf.decode(emissions, MASK) == [list(max(table, key=table.get)) for table in tables]


def test_the_probability_of_partly_known_tags(case):
    crf, emissions, tables = case
    allowed = torch.ones(3, 4, 5, dtype=torch.bool)
    allowed[:, 0], allowed[:, 2] = torch.arange(5) == 1, torch.arange(5) == 0
    expected = [sum(p for tags, p in table.items() if tags[0] == 1 and tags[2:3] in ((), (0,))) for table in tables]
    assert crf.log_probability(emissions, MASK, allowed).exp().tolist() == pytest.approx(expected, rel=1e-3)


def test_the_probability_of_a_span(case):
    crf, emissions, tables = case
    spans = [Span(1, 3, 1), Span(0, 1, 0), Span(1, 3, 0)]
    expected = [
        sum(p for tags, p in table.items() if span in spans_of(tags)) for span, table in zip(spans, tables, strict=True)
    ]
    assert crf.span_probability(emissions, MASK, spans).tolist() == pytest.approx(expected, rel=1e-3)


def test_adjacent_spans_stay_apart():
    assert spans_of([1, 2, 1, 0, 3, 4]) == [Span(0, 2, 0), Span(2, 3, 0), Span(4, 6, 1)]
