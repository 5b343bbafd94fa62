import re
from dataclasses import replace

import pytest

import probes
from probes.comparison import ModelOptions, Verdict
from probes.comparison.example_word import find_example
from probes.comparison.model_results import ModelResult, ModelRow
from probes.views.compare.report import build_overview, build_page_example
from probes.views.html import render_blocks, render_document
from tests.probes.pages import find_layout_errors


@pytest.fixture(scope="module")
def comparison():
    return probes.compare(vocab_sizes=1024)


def test_playground_fragments_have_no_diagnostics_or_inline_style(comparison):
    uncached_comparison = replace(comparison)
    html = render_blocks(
        [build_page_example(uncached_comparison), *build_overview(uncached_comparison)], include_assets=False
    )
    assert "<table" in html and not re.search("<style|style=", html)
    assert not {"_encodings", "control", "probes", "mark_probes", "vocabulary_usage"} & set(
        vars(uncached_comparison)
    )


def test_page_opens_with_example_word(comparison):
    intro_html, word = comparison._repr_html_().partition("<h2>")[0], find_example(comparison).word
    assert word in intro_html
    for tokenizer in comparison.tokenizers.values():
        assert f">{len(tokenizer.encode(' ' + word))} token" in intro_html


def test_user_text_is_escaped():
    label = "<img src=x>\x1b[2J\u202e&"
    corpora = {label: [f"{label} <i>कि{index}</i>" for index in range(60)]}
    html = probes.compare(corpora, {"<i>\x07": "gpt2", label: r"<script>|\S+"}, [256, 300])._repr_html_()
    assert "&lt;img src=x&gt;" in html
    assert not re.search('<img|<script|<i>|href="[^#]|[\x1b\x07\u202e]', html)


def test_page_has_hashes_and_command(comparison):
    html = comparison._repr_html_()
    assert comparison.command in html
    assert all(record["sha256"] in html for records in comparison.text_records.values() for record in records)


def test_model_section_shows_interval_and_bytes(comparison, browser):
    curve = ((100, 3.0), (400, 2.0))
    rows = (
        ModelRow("cl100k", "hi", 2.0, 0, (0, 0), curve, None, (0, 0), None, 400, 1234),
        ModelRow("cl100k+marks", "hi", 1.9, -5, (-6, -4), curve, None, (-7.7, -2.3), Verdict.GAIN, 400, 5678),
    )
    model_comparison = replace(comparison, model=ModelResult(rows, ModelOptions(), 400, 1000, (), False))
    with browser.new_page() as page:
        page.set_content(render_document("Models", model_comparison._repr_html_()))
        assert page.locator("svg.chart").count() == 2
        assert find_layout_errors(page, 390) == []
        for text in (page.locator("body").inner_text(), str(model_comparison)):
            assert all(value in text for value in ("-7.7 to -2.3", "1,234", "5,678", "hi -5.0%"))
