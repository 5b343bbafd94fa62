import random
from io import StringIO

import pytest
from rich.console import Console

from probes.views.formatting import format_list, format_number
from probes.views.html import render_blocks, render_document
from probes.views.report_blocks import Heading, Paragraph, Section, Table, transpose_rows
from probes.views.terminal import TerminalReport
from tests.probes.pages import extract_printed_words, find_layout_errors


def render_to_terminal(blocks, width=80):
    console = Console(file=StringIO(), width=width)
    console.print(TerminalReport(blocks))
    return console.file.getvalue()


@pytest.mark.parametrize("seed", range(40))
def test_terminal_table_fits_and_keeps_every_label_and_number(seed):
    rng = random.Random(seed)
    width, column_count = rng.randrange(50, 120), rng.randrange(1, 10)
    headings = ["H" * rng.randrange(1, 40) + rng.choice(["", " (lower bound)"]) for _ in range(column_count)]
    label = "Q" * rng.randrange(1, 90)
    cells = [f"{rng.uniform(0, 999):.2f} {rng.uniform(-99, 99):+.1f}%" for _ in headings]
    table = Table("", transpose_rows(["Corpus", *headings], [[label, *cells]]))
    text = render_to_terminal([table], width)
    assert max(map(len, text.splitlines())) <= width
    assert text.count("Q") == len(label) * len(table.split_columns(width))
    assert text.count("H") == sum(heading.count("H") for heading in headings)
    assert all(cell in text for cell in cells)


def test_numeric_label_column_is_right_aligned_and_repeated_label_is_hidden():
    columns = [("Corpus", ["en", "en"]), ("Any heading", ["512", "1,024"]), ("Tokens", ["9", "8"])]
    ((corpus_column, size_column, _),) = Table("", columns, label_count=2).split_columns()
    assert (corpus_column.is_text, size_column.is_text) == (True, False)
    assert [cell.style for cell in corpus_column.cells] == ["plain", "repeat"]


@pytest.mark.parametrize("label", ["a_long_corpus_label_" * 3, "en"])
def test_narrow_viewport_puts_values_below_their_label_in_order(browser, label):
    headings = ["Corpus", "A", "B", "Change", "95% interval", "Over repeats"]
    table = Table(
        "", transpose_rows(headings, [[label, "1.9", "2.0", "+7.5%", "+5.8 to +9.5", "+5.1 to +9.9"]] * 2)
    )
    with browser.new_page() as page:
        page.set_content(render_document("Table", render_blocks([table])))
        assert find_layout_errors(page, 390) == []
        label_box, *boxes = (cell.bounding_box() for cell in page.locator("tbody tr:first-child td").all())
    assert all(box["y"] >= label_box["y"] + label_box["height"] for box in boxes)
    positions = [(round(box["y"] + box["height"]), box["x"]) for box in boxes]
    assert positions == sorted(positions)


def test_both_renderers_escape_every_text():
    text = "<img>\x1b[red]\u202e"
    blocks = [Heading(text), Paragraph(text), Table(text, [(text, [text]), ("Tokens", [text])], note=text)]
    terminal_text, html = render_to_terminal(blocks), render_blocks(blocks, include_assets=False)
    assert terminal_text.count(r"<img>\x1b[red]\u202e") == 7
    assert html.count(r">&lt;img&gt;\x1b[red]\u202e<") == 7
    assert not {"\x1b", "\u202e"} & set(terminal_text + html) and "<img>" not in html


def test_table_without_rows_is_not_rendered():
    blocks = [Table("Title", [("Corpus", [])], note="Note")]
    assert not render_to_terminal(blocks) and "Title" not in render_blocks(blocks, include_assets=False)


def test_only_definitions_in_use_are_selected():
    table = Table(
        "", [("", ["  Row"]), ("Column", ["1"])], definitions={"Row": "", "Column": "", "Other": ""}
    )
    assert list(table.select_definitions()) == ["Row", "Column"]


@pytest.mark.parametrize(("row_count", "is_printed"), [(99, True), (100, False)])
def test_collapsed_section_is_printed_unless_long(browser, row_count, is_printed):
    table = Table("", [("Corpus", [f"row{index}" for index in range(row_count)])])
    with browser.new_page() as page:
        page.set_content(
            render_document("Page", render_blocks([Section("More", [table], is_collapsed=True)]))
        )
        assert ("row7" in extract_printed_words(page)) == is_printed
        page.locator("summary").click()
        assert "row7" in extract_printed_words(page)


def test_long_list_is_truncated():
    assert [format_list("abcd"[:count], 3) for count in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 1 more",
    ]


def test_share_is_never_rounded_to_an_extreme():
    assert [format_number(share, True) for share in (0, 1e-5, 0.99999, 1)] == [
        "0.0%",
        "<0.1%",
        ">99.9%",
        "100.0%",
    ]
