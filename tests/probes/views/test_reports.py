"""Rendered pages in a browser: in narrow and wide viewports, and printed on A4."""

import re
from collections import Counter

import pytest

import bpe
import probes
from probes.corpora import sample
from probes.measures.catalog import MEASURES
from probes.views.html import render_blocks, render_document
from probes.views.probe import BLOCK_TEST_NOTE
from probes.views.report_blocks import Table
from probes.views.token_layout import BACKGROUNDS
from tests.probes import pages

LONG_PREFIX = "news_crawl_of_the_winter_of_2024_cleaned_and_deduplicated_part_"
PATTERN_WITH_SPACES = r"  ?\p{L}+|   |[\s\S]"
EN_LINES, HI_LINES, AR_LINES, AR_VOCALIZED_LINES = map(list, sample())
BYTE_TOKENIZER = bpe.train("a", 256, "cl100k")


@pytest.fixture(scope="module")
def reports_by_name():
    patterns = ["cl100k", "cl100k+marks", "o200k", "gpt2", "gpt2+marks", "llama3", PATTERN_WITH_SPACES]
    pretrained_tokenizers = {"openai-community/gpt2": bpe.train(EN_LINES, 400, "gpt2")}
    corpora = {
        f"{LONG_PREFIX}one": EN_LINES[:60],
        f"{LONG_PREFIX}two": HI_LINES[:60],
        "نص عربي": AR_VOCALIZED_LINES[:60],
    }
    return {
        "sweep": probes.compare(
            corpora, {name: name for name in patterns} | pretrained_tokenizers, [300, 500, 512]
        ),
        "repeats": probes.compare(vocab_sizes=512, repeats=2, parallel=True),
        "probe": probes.probe(pretrained_tokenizers | {"bytes": BYTE_TOKENIZER}),
        "check": probes.check("cl100k", PATTERN_WITH_SPACES),
        "survey": probes.check("cl100k", "cl100k+marks", texts=corpora | {"<b>$x$": AR_LINES}),
        "show": probes.show(
            pretrained_tokenizers, "A long line, كتاب and किताब. " * 4 + "x" * 99, steps=True
        ),
    }


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


def load_report(page, report):
    page.set_content(render_document("Test", report._repr_html_()))


@pytest.mark.parametrize("report_name", ["sweep", "repeats", "probe", "check", "survey", "show"])
def test_report_has_no_layout_errors(page, reports_by_name, report_name):
    load_report(page, reports_by_name[report_name])
    page.locator("details").evaluate_all("elements => elements.forEach(element => element.open = true)")
    for width in 390, 800, 1280:
        assert pages.find_layout_errors(page, width) == []


@pytest.mark.parametrize("report_name", ["sweep", "repeats", "probe"])
def test_print_keeps_every_number(page, reports_by_name, report_name):
    load_report(page, reports_by_name[report_name])
    cells = " ".join(page.locator("td.numeric").all_text_contents()).split()
    number_counts = Counter(word for word in cells if re.search(r"\d\.\d", word))
    assert number_counts.total() > 100
    assert not number_counts - Counter(pages.extract_printed_words(page))
    assert report_name == "probe" or pages.has_color_on_first_page(page, BACKGROUNDS[0])


def test_print_repeats_row_labels(page, reports_by_name):
    load_report(page, reports_by_name["probe"])
    labels = page.locator("table").first.locator("td:first-child > bdi")
    assert [label.is_visible() for label in labels.all()[:2]] == [True, False]
    rows = [line.split() for line in "".join(pages.extract_printed_pages(page)).splitlines()]
    assert any(row[:2] == ["hi", "bytes"] for row in rows)
    assert not any(row[0] == "bytes" and row[1][0].isdigit() for row in rows if len(row) > 2)


def test_print_keeps_title_with_first_table_row(page):
    tables = [
        Table(f"Title{index}", [("Corpus", [f"Row{index}x{row}" for row in range(14)])])
        for index in range(20)
    ]
    page.set_content(render_document("Test", render_blocks(tables)))
    page_word_sets = [set(text.split()) for text in pages.extract_printed_pages(page)]
    assert len(page_word_sets) > 5
    for index in range(20):
        assert any({f"Title{index}", f"Row{index}x0"} <= words for words in page_word_sets)


def test_continued_table_names_its_variants(page):
    names = ["baseline_with_a_long_name", "a_variant_with_a_long_name", "short"]
    report = probes.compare(
        {f"{LONG_PREFIX}one": HI_LINES[:60]}, dict.fromkeys(names, "gpt2"), 300, repeats=2
    )
    load_report(page, report)
    caption = page.locator("caption").first.inner_text()
    assert [name in caption for name in names] == [True, True, False]
    assert caption in str(report)


def test_charts_do_not_truncate_labels(page, reports_by_name):
    load_report(page, reports_by_name["sweep"])
    charts = page.locator("svg.chart").evaluate_all(
        "charts => charts.map(chart => [...chart.querySelectorAll('text')].map(x => x.innerHTML).join(''))"
    )
    assert charts and all(f"{LONG_PREFIX}{suffix}" in chart for chart in charts for suffix in ("one", "two"))


def test_pattern_whitespace_is_preserved(page, reports_by_name):
    for name, min_count in {"sweep": 3, "check": 1}.items():
        load_report(page, reports_by_name[name])
        visible_text = page.locator("body").inner_text()
        assert visible_text.count(PATTERN_WITH_SPACES) == visible_text.count(r"?\p{L}+| ") >= min_count


def test_rtl_names_do_not_reorder_numbers(page):
    report = probes.compare(
        {"عربي": AR_VOCALIZED_LINES, "עברית": HI_LINES, "فارسی": AR_VOCALIZED_LINES[::-1]}, vocab_sizes=1024
    )
    load_report(page, report)
    page.add_style_tag(content=".bpelab p.finding { white-space: pre; }")
    finding = page.locator(".finding", has_text="%").first
    logical_order = re.findall(r"\d+\.\d%|[^\W\d_a-zA-Z]+", finding.inner_text())
    visual_order = re.findall(r"\d+\.\d%|[^\W\d_a-zA-Z]+", finding.evaluate(pages.VISUAL_ORDER_SCRIPT))
    assert len(logical_order) == 6
    assert visual_order == [word if "%" in word else word[::-1] for word in logical_order]


def test_pattern_with_arabic_is_left_to_right_in_table(page):
    load_report(page, probes.compare({"ar": AR_LINES}, ["cl100k", r"(?:ال|و)|\s+|."], 300))
    names = page.locator(":is(th, td) > bdi:visible", has_text="(?:")
    visual_order = names.evaluate_all(f"names => names.map({pages.VISUAL_ORDER_SCRIPT})")
    assert len(visual_order) > 5 and set(visual_order) == {r"(?:لا|و)|\s+|."}
    # A narrow viewport renders the heading from data-heading, where only U+200E can isolate the words.
    assert "ال\u200e|و\u200e" in page.locator("td[data-heading*='(?:']").first.get_attribute("data-heading")


def test_probe_page_has_summary_descriptions_and_command(page, tmp_path):
    BYTE_TOKENIZER.save(tmp_path / "bytes.json")
    report = probes.probe(tmp_path / "bytes.json", ["sample:en", "sample:ar_vocalized"], parallel=True)
    load_report(page, report)
    assert f"{report.tokenizers[0].fertility[1].token_parity:.2f}" in page.locator(".finding").inner_text()
    assert page.locator(".command").inner_text() == report.command
    assert page.get_by_text(BLOCK_TEST_NOTE).is_visible()
    defined_headings = {line.partition(":")[0] for line in page.locator(".definition").all_text_contents()}
    visible_headings = {text.strip() for text in page.locator("th, td.label").all_text_contents()}
    assert visible_headings & {measure.heading for measure in MEASURES if measure.heading} <= defined_headings
    assert defined_headings and defined_headings <= visible_headings
