"""End-to-end tests of the page in a browser."""

import csv
import json
import re
import shlex
import zlib
from itertools import chain
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import bpe
from probes import compare
from probes.comparison.example_word import find_example
from probes.comparison.holdout import split_corpora
from probes.corpora import open_corpus, sample
from probes.playground.json_responses import EXAMPLES
from probes.views.compare.charts import plot_comparison
from probes.views.matplotlib_figures import render_inline_svg
from probes.views.token_layout import BACKGROUNDS
from tests.probes import pages
from tests.probes.firefox import open_firefox
from tests.probes.playground.conftest import PlaygroundPage, run_server
from tests.support import run_bpelab

DEFAULT_TEXT = EXAMPLES["Arabic, vocalized"]
WORD_PATTERN = r" ?\p{L}+|[\s\S]"


def train_sample_tokenizer(pattern, vocab_size=4096):
    return bpe.train(chain(*split_corpora(sample()).training.values()), vocab_size, pattern)


def assert_command_reproduces_table(playground, server_directory):
    """Assert that the command shown on the page outputs the values in the page's summary table."""
    program, *arguments = shlex.split(playground["#command"].text_content())
    process = run_bpelab(*arguments, "--json", cwd=server_directory)
    assert (program, process.returncode) == ("bpelab", 0), process.stderr
    vocab_size = int(playground["#size-value"].inner_text().replace(",", ""))
    rows = [row for row in json.loads(process.stdout)["rows"] if row["vocab_size"] in (vocab_size, None)]
    variant_names = list(dict.fromkeys(row["pattern"] for row in rows))[:2]
    expected_cells = []
    for row in (row for row in rows if row["pattern"] in variant_names):
        expected_cells += [f"{row['tokens_per_word']:.2f}", f"{row['chunks'] / row['words']:.2f}"]
        if row["pattern"] != variant_names[0]:
            percentages = [row["change_percent"], *row["change_interval"]]
            expected_cells += [f"{percentage:+.1f}" for percentage in percentages]
    table_text = playground["#summary tbody"].inner_text()
    assert re.findall(r"\d+\.\d\d|[-+]\d+\.\d", table_text) == expected_cells != []


def test_initial_page_shows_example_tokens_and_command(playground, server_directory):
    expect(playground["#text"]).to_have_value(DEFAULT_TEXT)
    for variant_id, pattern in zip("AB", ["cl100k", "cl100k+marks"], strict=True):
        expected_ids = train_sample_tokenizer(pattern).encode(DEFAULT_TEXT)
        expect(playground.locate_tokens(variant_id)).to_have_count(len(expected_ids))
    assert playground.locate_tokens("A").count() > playground.locate_tokens("B").count()
    expect(playground["main > :first-child .show-key"]).to_be_visible()
    example = find_example(compare())
    assert example.corpus == "ar_vocalized"  # The language of DEFAULT_TEXT.
    expect(playground["#example"]).to_contain_text(example.word)
    assert_command_reproduces_table(playground, server_directory)


def test_chart_equals_library_figure(playground):
    svg = render_inline_svg(plot_comparison(compare(vocab_sizes=[512, 1024, 2048, 4096])))
    svg_paths = playground["#chart path"].evaluate_all("paths => paths.map(path => path.getAttribute('d'))")
    assert svg_paths == re.findall(r' d="([^"]*)"', svg) != []


def test_tokens_and_table_do_not_wait_for_chart(playground):
    playground.page.route("**/api/chart", lambda route: None)  # The request stays pending.
    with playground.page.expect_request("**/api/chart"):
        playground["#A .source"].select_option(label="gpt2")
    expect(playground["#A .tokens"]).to_contain_text("gpt2")
    expect(playground["#summary"]).to_contain_text("gpt2")
    assert playground.get_stale_selectors() == ["#chart"]
    playground.page.unroute_all(behavior="ignoreErrors")


def test_text_keystroke_requests_only_tokens(playground):
    request_paths = []
    playground.page.on("request", lambda request: request_paths.append(urlsplit(request.url).path))
    playground["#text"].press("x")
    playground.wait_until_idle()
    assert [path for path in request_paths if path.startswith("/api/")] == ["/api/tokens"]


def test_pattern_edit_retrains_tokenizer_and_shows_check_result(playground, server_directory):
    playground.fill_and_wait("#B .regex", WORD_PATTERN)
    expect(playground["#B .source"]).to_have_value("custom")
    expected_ids = train_sample_tokenizer(bpe.with_marks(WORD_PATTERN)).encode(DEFAULT_TEXT)
    expect(playground.locate_tokens("B")).to_have_count(len(expected_ids))
    expect(playground["#B .verdict"]).to_have_attribute("data-outcome", "passed")
    assert_command_reproduces_table(playground, server_directory)
    playground.fill_and_wait("#B .regex", r"\p{L}+")
    expect(playground["#B .verdict"]).to_have_attribute("data-outcome", "failed")
    playground.select_source("B", "gpt2")
    expect(playground["#B .verdict"]).to_be_hidden()
    playground.select_source("B", "Custom regex")
    expect(playground["#B .regex"]).to_have_value(r"\p{L}+")


def test_slider_and_switch_accept_keyboard_input(playground, server_directory):
    playground["#size"].press("Home")
    playground.wait_until_idle()
    expect(playground.locate_tokens("A")).to_have_count(len(DEFAULT_TEXT.encode()))
    playground["#size"].press("End")
    playground["#A .marks"].press("Space")
    playground.wait_until_idle()
    expect(playground["#size-value"]).to_have_text("32,768")
    expect(playground["#A .vocabulary"]).to_contain_text("no pairs were left")
    assert playground.locate_tokens("A").all_inner_texts() == playground.locate_tokens("B").all_inner_texts()
    assert_command_reproduces_table(playground, server_directory)


def test_merge_slider_steps_through_tokens(playground):
    playground.fill_and_wait("#text", " the")
    merge_slider = playground["#A .tokens input[type=range]"]
    expect(playground.locate_tokens("A")).to_have_count(1)
    merge_slider.press("Home")
    expect(playground.locate_tokens("A")).to_have_count(4)
    merge_slider.press("ArrowRight")
    expect(playground.locate_tokens("A")).to_have_count(3)
    playground.fill_and_wait("#text", "word " * 101)
    expect(merge_slider).to_have_count(0)
    expect(playground["#text-note"]).to_contain_text("500 bytes")


def test_example_and_empty_texts_render_without_error(playground):
    for button_label, text in EXAMPLES.items():
        playground.page.get_by_role("button", name=button_label, exact=True).click()
        playground.wait_until_idle()
        expect(playground["#A .show-chunk"]).to_have_count(len(bpe.split(text, "cl100k")))
    playground.fill_and_wait("#text", "")
    expect(playground.locate_tokens("A")).to_have_count(0)
    expect(playground[".error:visible"]).to_have_count(0)


@pytest.mark.parametrize(
    ("source_a", "source_b"),
    [("pretrained.json", "o200k"), ("gpt2", "pretrained.json"), ("pretrained.json", "other.json")],
)
def test_pretrained_tokenizer_ignores_size_slider(playground, server_directory, source_a, source_b):
    for _ in range(5):
        playground["#size"].press("ArrowLeft")
    playground.select_source("A", source_a)
    playground.select_source("B", source_b)
    variant_id = "A" if source_a == "pretrained.json" else "B"
    expect(playground["#size-value"]).to_have_text("768")
    expect(playground[f"#{variant_id} .vocabulary"]).to_contain_text("1,500 tokens")
    expect(playground[f"#{variant_id} .regex"]).not_to_be_editable()
    assert_command_reproduces_table(playground, server_directory)


def test_dropped_file_is_compared_and_removed(playground, server_directory):
    lines = [line[::-1] for line in open_corpus("sample:en")]
    file_name = "hi.txt"  # Its label collides with that of sample:hi.
    file_bytes = "\r\n\r\n".join(lines).encode("utf-8-sig")
    (server_directory / file_name).write_bytes(file_bytes)
    playground.drop_file(file_name, file_bytes)
    expect(playground["#summary"]).to_contain_text("hi_2")
    playground.page.get_by_role("checkbox", name="ar_vocalized").uncheck()
    playground.wait_until_idle()
    expect(playground["#summary"]).not_to_contain_text("ar_vocalized")
    expect(playground["#command-note"]).to_contain_text(file_name)
    assert_command_reproduces_table(playground, server_directory)
    playground.page.get_by_role("button", name="Remove hi_2").click()
    expect(playground["#summary"]).not_to_contain_text("hi_2")


def test_command_line_corpus_is_read_with_read_options(playground, tmp_path):
    rows = [f"{index}\t{line}\tx" for index, line in enumerate(open_corpus("sample:ar")) if '"' not in line]
    (tmp_path / "user's file.tsv").write_text("\n".join(["n\tline\tother", *rows]), "cp1256", "replace")
    with run_server("user's file.tsv", "--field=line", "--encoding=cp1256", cwd=tmp_path) as server_url:
        playground.open_url(server_url)
        expect(playground["#corpora input:checked"]).to_have_count(1)
        assert_command_reproduces_table(playground, tmp_path)
        expect(playground["#corpora .field:visible select"]).to_have_value("line")


def test_column_with_long_name_can_be_selected(playground):
    column_name = "What did you like most about your stay with us, and why?"
    rows = [f"{column_name}\tOther", *(f"{line}\t{line}" for line in open_corpus("sample:hi"))]
    playground.drop_file("survey.tsv", "\n".join(rows).encode())
    playground.page.get_by_role("button", name=column_name[:30]).click()
    expect(playground["#summary tbody"]).to_contain_text("survey")


def test_encoding_and_column_can_be_selected(playground, server_directory):
    lines = [line for line in open_corpus("sample:ar") if '"' not in line]
    rows = ["سؤال\tit's", *(f"{line}\t{line[::-1]}" for line in lines)]
    file_bytes = "\n".join(rows).encode("cp1256", "replace")
    (server_directory / "legacy.tsv").write_bytes(file_bytes)
    playground.drop_file("legacy.tsv", file_bytes)
    expect(playground[".read-form select"]).to_be_focused()
    assert "--" not in playground[".read-form"].inner_text()
    playground[".read-form select"].select_option("cp1256")
    playground.page.get_by_role("button", name="Read the file").click()
    expect(playground[".read-form .fields button"]).to_have_text(["سؤال", "it's"])
    assert "--" not in playground[".read-form"].inner_text()
    playground.page.get_by_role("button", name="سؤال").click()
    expect(playground["#summary tbody"]).to_contain_text("legacy")
    assert_command_reproduces_table(playground, server_directory)

    playground.drop_file("plain.txt", "\n".join(lines).encode())
    expect(playground["#summary"]).to_contain_text("plain")
    expect(playground["#command"]).to_be_empty()  # One file is cp1256 and the other UTF-8.
    expect(playground["#copy"]).to_be_disabled()
    for label in "legacy", "plain":
        playground.page.get_by_role("button", name=f"Remove {label}").click()


def test_column_of_dropped_csv_is_shown_and_can_be_changed(playground, server_directory):
    english_lines, hindi_lines = list(open_corpus("sample:en")), list(open_corpus("sample:hi"))
    with (server_directory / "parallel.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "hindi"), *zip(english_lines, hindi_lines, strict=True)])
    (server_directory / "notes.txt").write_text("\n".join(f"Note: {line}" for line in english_lines), "utf-8")
    playground.drop_file("parallel.csv", (server_directory / "parallel.csv").read_bytes())
    column_select = playground.page.get_by_label("Column of parallel")
    expect(column_select).to_have_value("text")
    playground.wait_until_idle()
    playground.page.reload()  # After a reload, only the server has the file's bytes.
    column_select.select_option("hindi")
    expect(playground["#command"]).to_contain_text("--field=hindi")
    expect(column_select).to_be_focused()
    playground.drop_file("notes.txt", (server_directory / "notes.txt").read_bytes())
    expect(playground["#summary"]).to_contain_text("notes")
    assert_command_reproduces_table(playground, server_directory)
    for label in "parallel", "notes":
        playground.page.get_by_role("button", name=f"Remove {label}").click()
        expect(playground["#summary"]).not_to_contain_text(label)


def test_dropped_file_restores_corpus_selection_from_version_0_1_url(playground, server_url):
    file_bytes = "".join(f"line {'x' * length}\n" for length in range(30)).encode()
    # The parameters and the corpus key as version 0.1.0 writes them.
    fragment = "A.preset=gpt2&B.regex=%5CS%2B%7C%5Cs&B.marks=on&size=512&text=a+b"
    playground.page.goto("about:blank")
    playground.open_url(f"{server_url}#{fragment}&corpus=lines%40{zlib.crc32(file_bytes):08x}")
    expect(playground["#url-error"]).to_be_visible()
    playground.drop_file("lines.txt", file_bytes)
    expect(playground["#summary"]).to_contain_text("lines")
    control_values = playground.get_control_values()
    *checkbox_states, _, text, source_a, has_marks_a, _, _, has_marks_b, regex_b = control_values
    assert checkbox_states == [False] * 4 + [True]
    assert (text, source_a, regex_b) == ("a b", "pattern:gpt2", r"\S+|\s")
    assert (has_marks_a, has_marks_b) == (False, True)
    expect(playground["#size-value"]).to_have_text("512")
    expect(playground["#url-error"]).to_be_hidden()
    playground.page.get_by_role("button", name="Remove lines").click()
    expect(playground["#corpora input:checked"]).to_have_count(4)


def test_read_option_forms_stay_open_and_manage_focus(playground):
    rows = ["one\ttwo", *(f"a line {'x' * length}\tanother {'y' * length}" for length in range(20))]
    file_bytes = "\n".join(rows).encode()
    for file_name in "first.tsv", "second.tsv", "first.tsv":
        with playground.page.expect_response("**/api/drop*"):
            playground.drop_file(file_name, file_bytes)
    expect(playground[".read-form .error"]).to_contain_text(["second.tsv", "first.tsv"])
    expect(playground[".read-form"]).to_have_count(2)
    playground.page.get_by_role("button", name="Cancel").first.press("Enter")
    expect(playground["#add-file"]).to_be_focused()
    playground[".read-form input"].fill("three")
    playground[".read-form input"].press("Enter")
    expect(playground[".read-form input"]).to_be_focused()  # The form reopens for the invalid field.
    playground.page.get_by_role("button", name="two", exact=True).press("Enter")
    expect(playground["#summary"]).to_contain_text("first")
    expect(playground["#add-file"]).to_be_focused()
    playground.page.get_by_role("button", name="Remove first").click()
    expect(playground["#summary"]).not_to_contain_text("first")


def test_url_restores_controls_and_results(playground):
    playground.select_source("A", "pretrained.json")
    playground["#B .regex"].fill(WORD_PATTERN + "|&#+% ")
    playground["#B .marks"].uncheck()
    playground["#size"].press("ArrowLeft")
    playground.page.get_by_role("checkbox", name="ar_vocalized").uncheck()
    playground.fill_and_wait("#text", "a&b=c #1\nكتاب")
    expected_state = playground.get_control_values(), playground.get_results_html()
    url = playground.page.url
    for navigate in [
        playground.page.reload,
        lambda: (playground.page.goto("about:blank"), playground.page.go_back()),
        lambda: (playground.page.goto("about:blank"), playground.page.goto(url)),
    ]:
        navigate()
        playground.wait_until_idle()
        assert (playground.get_control_values(), playground.get_results_html()) == expected_state
    playground.page.evaluate("location.hash = 'text=pasted'")
    expect(playground["#text"]).to_have_value("pasted")


def test_url_corpus_key_does_not_match_different_text_with_same_label(playground, server_url, tmp_path):
    (tmp_path / "hi.txt").write_text("\n".join(open_corpus("sample:hi"))[::-1], "utf-8")
    with run_server("hi.txt", cwd=tmp_path) as other_server_url:
        playground.open_url(other_server_url)
        playground.fill_and_wait("#text", "text")
        fragment = urlsplit(playground.page.url).fragment
        playground.page.goto("about:blank")
        playground.open_url(f"{other_server_url}#corpus=hi")
        expect(playground["#command"]).to_contain_text("sample:hi")
    playground.open_url(f"{server_url}#{fragment}")
    expect(playground["#url-error"]).to_contain_text("does not have the corpus “\u2068hi@")


def test_file_replaced_by_another_tab_is_reported(playground, server_url):
    other_playground = PlaygroundPage(playground.page.context.new_page())
    other_playground.open_url(server_url)
    for tab, corpus_name in (playground, "sample:hi"), (other_playground, "sample:en"):
        tab.drop_file("same.txt", "\n".join(open_corpus(corpus_name))[::-1].encode())
        expect(tab["#summary"]).to_contain_text("same")
        tab.wait_until_idle()  # The delayed chart request must finish before the file is replaced.
    playground.fill_and_wait("#text", "text")
    error_message, stale_selectors = playground["#text-error"].inner_text(), playground.get_stale_selectors()
    other_playground.page.get_by_role("button", name="Remove same").click()
    expect(other_playground["#summary"]).not_to_contain_text("same")
    assert "replaced or removed" in error_message and stale_selectors == ["#A .token-view", "#B .token-view"]


def test_page_reloads_after_server_restart(playground, tmp_path):
    with run_server(cwd=tmp_path) as server_url:
        playground.open_url(server_url)
        playground.drop_file("dropped.txt", "\n".join(open_corpus("sample:en")).upper()[::-1].encode())
        expect(playground["#summary"]).to_contain_text("dropped")
    playground.select_source("A", "gpt2")
    playground["#A .download"].click()
    expect(playground["#download-error"]).to_be_visible()
    assert "#A .token-view" in playground.get_stale_selectors()
    with run_server(cwd=tmp_path, port=urlsplit(server_url).port):
        expect(playground["#url-error"]).to_contain_text("dropped")
        expect(playground["#summary"]).to_contain_text("gpt2")
        playground.wait_until_idle()
        assert playground.get_stale_selectors() == [] and playground[".error:visible"].count() == 1


def test_connection_error_is_visible_until_reconnection(playground):
    playground.page.set_viewport_size({"width": 390, "height": 700})
    playground.page.route("**/api/*", lambda route: route.abort())
    playground.fill_and_wait("#text", "text")
    assert playground.get_stale_selectors() == ["#A .token-view", "#B .token-view"]
    playground["#command"].scroll_into_view_if_needed()
    expect(playground["#connection-error"]).to_be_in_viewport(ratio=1)
    playground.page.unroute("**/api/*")
    expect(playground[".error:visible, .stale"]).to_have_count(0)


def test_download_during_training_uses_current_pattern(playground):
    playground.page.route("**/api/train", lambda route: None)  # The request stays pending.
    playground["#A .source"].select_option(label="gpt2")
    with playground.page.expect_download() as download:
        playground["#A .download"].click()
    assert "#A .token-view" in playground.get_stale_selectors()
    assert bpe.load(download.value.path()) == train_sample_tokenizer("gpt2")
    playground.page.unroute_all(behavior="ignoreErrors")


def test_layout_fits_narrow_and_wide_viewports_and_print(playground, download_hub_file):
    download_hub_file("openai-community/gpt2")
    for label in "cl100k", "openai-community/gpt2":
        playground.select_source("A", label)
        expect(playground["#summary"]).to_contain_text(label)
        for viewport_width in (390, 1280):
            assert pages.find_layout_errors(playground.page, viewport_width) == []
    table_words = set(playground["#summary tbody"].inner_text().split())
    assert table_words <= set(pages.extract_printed_words(playground.page))
    assert pages.has_color_on_first_page(playground.page, BACKGROUNDS[2])


def test_long_example_is_not_clipped(playground):
    playground.select_source("A", "other.json")
    for corpus_key in "en", "ar", "ar_vocalized":
        playground[f"#corpora input[value={corpus_key}]"].uncheck()
    playground.select_source("B", "pretrained.json")
    assert playground["#example"].evaluate("node => node.scrollHeight <= node.clientHeight")


def test_firefox_supports_editing_and_bidi_layout(server_url):
    text = "He said: كان (1,234.50) today."
    is_idle_script = "document.querySelector('main').ariaBusy === 'false'"
    token_count = len(train_sample_tokenizer(bpe.with_marks(WORD_PATTERN)).encode(text))
    token_count_script = (
        "document.querySelectorAll('#B .show-token:not([hidden], .show-continuation)').length"
    )
    with open_firefox() as tab:
        tab.goto(server_url)
        tab.wait_until(is_idle_script)
        tab.fill("#B .regex", WORD_PATTERN)
        tab.fill("#text", text)
        tab.wait_until(
            f"{is_idle_script} && !document.querySelector('.stale') && {token_count_script} === {token_count}"
        )
        tab.click("#B [aria-label='Previous merge']")
        assert tab.evaluate(token_count_script) == token_count + 1

        url = tab.evaluate("location.href")
        tab.goto("about:blank")
        tab.goto(url)
        tab.wait_until(f"{is_idle_script} && {token_count_script} === {token_count}")
        assert "regex B" in tab.evaluate("document.querySelector('#summary').textContent")
        tab.send_command(
            "browsingContext.setViewport", context=tab.context, viewport={"width": 390, "height": 800}
        )
        assert tab.evaluate(pages.LAYOUT_CHECK_SCRIPT) == []
        tab.evaluate("void (document.querySelector('#B .show-row').style.width = '3000px')")
        visual_order = tab.evaluate(f"({pages.VISUAL_ORDER_SCRIPT})(document.querySelector('#B .show-row'))")
        assert visual_order == "Hesaid:(1,234.50)ناكtoday."


def test_download_equals_trained_tokenizer(playground):
    playground["#size"].press("ArrowLeft")
    for variant_id, pattern in zip("AB", ["cl100k", "cl100k+marks"], strict=True):
        with playground.page.expect_download() as download:
            playground[f"#{variant_id} .download"].click()
        assert bpe.load(download.value.path()) == train_sample_tokenizer(pattern, 3072)


def test_page_fits_narrow_viewport_and_requests_only_own_origin(playground, server_url):
    requested_urls = []
    playground.page.on("request", lambda request: requested_urls.append(request.url))
    playground.page.set_viewport_size({"width": 340, "height": 700})
    playground.open_url(server_url)
    playground.fill_and_wait("#text", "x" * 400)
    assert playground.page.evaluate("document.documentElement.scrollWidth") <= 340
    assert requested_urls and all(url.startswith(server_url) for url in requested_urls)
