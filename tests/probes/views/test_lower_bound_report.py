import re

import pytest

import probes
from probes.views.lower_bound_report import build_summary, plot_survey

TEXTS = {"hindi": ["किताब"], "french": ["e\u0301te\u0301"]} | {
    f"latin{index}": ["a b"] for index in range(20)
}


@pytest.fixture(scope="module")
def survey_report():
    return probes.check("cl100k", "cl100k+marks", texts=TEXTS)


def get_effects(axes):
    (line,) = (line for line in axes.lines if line.get_marker() != "None")
    return line.get_xdata()


def test_terminal_lists_affected_rows_and_page_lists_all(survey_report):
    assert [label for label in TEXTS if label in str(survey_report)] == ["hindi", "french"]
    html = survey_report._repr_html_()
    assert all(f">{label}" in html for label in TEXTS)


def test_summary_counts_affected_and_unaffected_corpora(survey_report):
    numbers = re.findall(r"\d+", next(build_summary(survey_report.lower_bounds)).text)
    assert list(map(int, numbers)) == [5, 2, 22, 5, 0, 20, 0, 0]


def test_notes_name_decomposed_corpora(survey_report):
    _, note = build_summary(survey_report.lower_bounds)
    assert [label for label in TEXTS if label in note.text] == ["french"]


def test_chart_points_equal_effects(survey_report):
    (axes,) = plot_survey(survey_report.lower_bounds).axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["hindi", "french, NFD"]
    assert list(get_effects(axes)) == pytest.approx([-200 / 3, -200 / 3])


def test_chart_keeps_axis_range_without_affected_corpora():
    (axes,) = plot_survey(probes.check("gpt2", "gpt2", texts=TEXTS).lower_bounds).axes
    assert set(get_effects(axes)) == {0}
    assert axes.get_xlim()[0] < 0 and axes.get_xlim()[1] > 1


def test_labels_are_escaped():
    survey_report = probes.check("gpt2", texts={"<script>\x1b[31m": ["e\u0301"]})
    assert "\x1b" not in str(survey_report) + survey_report._repr_html_()
    assert "<script>" not in survey_report._repr_html_()
