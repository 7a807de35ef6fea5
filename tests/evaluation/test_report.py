import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studypath.errors import StudypathError
from studypath.evaluation import METRICS, Estimate, evaluate
from studypath.evaluation.report import Axis
from tests.evaluation.school import RESOURCES, walks
from tests.measure.frames import pairs_of, tables_of

SCHOOL = tables_of(resources=RESOURCES, events=walks())


@pytest.fixture(scope="module")
def evaluation():
    return evaluate(SCHOOL, ["transitions"])


def page_of(evaluation, folder):
    evaluation.write_report(path := folder / "new" / "report.html")
    return path.read_text(encoding="utf-8")


def test_the_report_holds_the_verdict_every_figure_and_a_chart(evaluation, tmp_path):
    page = page_of(evaluation, tmp_path)
    assert f"<h1>{evaluation.verdict}</h1>" in page and 'class="interval"' in page
    assert all(term.label in page for term in METRICS.values())
    for part in evaluation.slices.values():
        assert all(f"{figure.value:.3f}" in page for figures in part.results.values() for figure in figures.values())


def test_the_report_stands_alone_names_no_learner_and_escapes_text(evaluation, tmp_path):
    page = page_of(replace(evaluation, notes=["<script>"]), tmp_path)
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|https?:|src=|url\(|@import|href="(?!data:)|\bu\d+\b', page)


@pytest.mark.parametrize("options", [{"split": "last"}, {"test": pairs_of([("u0", "gone"), ("new", "gone")])}])
def test_undefined_figures_and_lone_learners_are_shown_plainly(options, tmp_path):
    page = page_of(evaluate(SCHOOL, ["popularity"], k=1, **options), tmp_path)
    assert "n/a" in page and not re.search(r"\b(nan|None)\b", page)


def test_an_unwritable_path_is_a_clear_error(evaluation, tmp_path):
    with pytest.raises(StudypathError, match="cannot be written"):
        evaluation.write_report(tmp_path)


@given(st.just(0) | st.floats(1e-6, 1))
def test_an_axis_spans_its_intervals_with_few_ticks(high):
    ticks = Axis([Estimate(high / 2, 0, high), Estimate(None)]).ticks
    assert ticks[0] == 0 and ticks[-1] >= high - 1e-12 and 2 <= len(ticks) <= 6
