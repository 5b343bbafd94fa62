"""The page reports invalid input and recovers from it."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import bpe
from probes.playground import limits

BACKTRACKING_PATTERN = r"(?:\D|\D\D)+\1(\d{9})|[\s\S]"
MARKUP = "<img src=x onerror=alert>"


@pytest.mark.parametrize("pattern", [r"[\p{L}", "", r"\p{L}*"])
def test_invalid_regex_keeps_previous_results(playground, pattern):
    initial_html = playground.get_results_html()
    playground.fill_and_wait("#B .regex", pattern)
    expect(playground["#B .pattern-error"]).to_be_visible()
    assert playground.get_results_html() == initial_html
    expected_selectors = ["#example", "#B .token-view", "#summary-box", "#chart", "#command-box"]
    assert playground.get_stale_selectors() == expected_selectors
    expect(playground["#copy"]).to_be_disabled()
    playground.fill_and_wait("#text", "the")
    expect(playground["#B .show-chunk"]).to_have_count(1)
    playground.select_source("B", "gpt2")
    expect(playground["#B .pattern-error"]).to_be_hidden()
    expect(playground["#summary"]).to_contain_text("gpt2+marks")
    assert playground.get_stale_selectors() == []


def test_backtracking_pattern_times_out(playground):
    initial_html = playground.get_results_html()
    playground.fill_and_wait("#A .regex", BACKTRACKING_PATTERN)
    expect(playground["#A .pattern-error"]).to_contain_text("timed out")
    assert playground.get_results_html() == initial_html
    playground.select_source("A", "gpt2")
    expect(playground["#summary"]).to_contain_text("gpt2")


def test_timeout_on_typed_text_is_recoverable(playground):
    playground.fill_and_wait("#A .regex", r"(?:~|~~)+\1(\d)|\S+|\s")
    playground.fill_and_wait("#text", "~" * 80)
    expect(playground["#A .tokens-error"]).to_contain_text("timed out")
    playground.fill_and_wait("#text", "text")
    expect(playground["#A .tokens-error"]).to_be_hidden()


@pytest.mark.parametrize("endpoint", ["train", "compare", "tokens"])
def test_delayed_response_does_not_overwrite_newer_response(playground, endpoint):
    delayed_routes = []
    playground.page.route(
        f"**/api/{endpoint}",
        lambda route: route.continue_() if delayed_routes else delayed_routes.append(route),
    )
    with playground.page.expect_request(f"**/api/{endpoint}"):
        playground["#A .source"].select_option(label="gpt2")
    with playground.page.expect_response("**/api/train"):
        playground["#A .source"].select_option(label="o200k")
    if endpoint != "tokens":  # Token requests are queued; other requests are aborted.
        expect(playground["#summary"]).to_contain_text("o200k")
    delayed_routes[0].fulfill(response=delayed_routes[0].fetch())
    playground.fill_and_wait("#text", "and then")
    for selector in ("#A .tokens", "#summary", "#command"):
        expect(playground[selector]).to_contain_text("o200k")


def test_markup_in_text_patterns_and_file_names_is_escaped(playground):
    playground.fill_and_wait("#text", MARKUP)
    playground.fill_and_wait("#B .regex", MARKUP + r"|\p{L}+|[\s\S]")
    expect(playground["#B .show-chunk"]).to_have_count(1)
    expect(playground["#command"]).to_contain_text(MARKUP)
    playground.drop_file(f"{MARKUP}.txt", "".join(f"line {'x' * length}\n" for length in range(20)).encode())
    expect(playground["#summary tbody"]).to_contain_text(MARKUP)
    playground.fill_and_wait("#A .regex", f"(?P<{MARKUP}")
    expect(playground["main img"]).to_have_count(0)
    playground["#corpora .remove:visible"].click()
    expect(playground["#summary tbody"]).not_to_contain_text(MARKUP)


def test_text_over_limit_is_reported(playground):
    playground.fill_and_wait("#text", "a" * (limits.MAX_TYPED_CHARACTERS + 1))
    expect(playground["#text-error"]).to_contain_text("5,000 characters")
    assert len(playground["#text"].input_value()) == limits.MAX_TYPED_CHARACTERS + 1


def test_empty_corpus_selection_is_reported(playground):
    for checkbox in playground["#corpora input"].all():
        checkbox.uncheck()
    expect(playground["#corpora-error"]).to_contain_text("at least one corpus")


def test_unreadable_files_are_reported(playground):
    initial_html = playground.get_results_html()
    for file_name, file_bytes, expected_message in [
        ("large.txt", limits.MAX_UPLOAD_BYTES + 1, "large.txt is over 20 MB"),
        ("blank.txt", b"\n \n", "blank.txt is empty"),
    ]:
        playground.drop_file(file_name, file_bytes)
        expect(playground["#file-error"]).to_contain_text(expected_message)
    playground.drop_file("cp1252.txt", "café crème\n".encode("cp1252"))
    expect(playground[".read-form .error"]).to_contain_text("cp1252.txt, line 1")
    assert playground.get_results_html() == initial_html


def test_results_are_stale_while_training_fails(playground):
    playground.fill_and_wait("#B .regex", r"\p{L}+|[\s\S]")
    expect(playground["#B .verdict"]).to_have_attribute("data-outcome", "passed")
    playground.drop_file("line.txt", b"only one line")
    expect(playground["#corpora-error"]).to_contain_text("Deselect it")
    playground.fill_and_wait("#B .regex", r"\p{L}+")
    expect(playground["#B .verdict"]).to_be_hidden()
    assert len(playground.get_stale_selectors()) == 6
    expect(playground["#summary"]).to_have_css("opacity", "0.35")
    notice = playground["#summary-box"].evaluate("node => getComputedStyle(node, '::before').content")
    assert "Out of date" in notice
    playground.page.get_by_role("button", name="Remove line").click()
    expect(playground["#B .verdict"]).to_have_attribute("data-outcome", "failed")
    playground.wait_until_idle()
    assert playground.get_stale_selectors() == [] and not playground[".dimmed"].count()


@pytest.mark.parametrize("pattern", [r"\S+|\s+", bpe.PATTERNS["none"]])
def test_marks_option_accepts_pattern_without_letter_class(playground, pattern):
    playground.fill_and_wait("#B .regex", pattern)
    expect(playground["#B .rewritten"]).to_contain_text("+marks changes nothing")
    expected_chunks = bpe.split(playground["#text"].input_value(), pattern)
    expect(playground["#B .show-chunk"]).to_have_count(len(expected_chunks))
    assert playground.get_stale_selectors() == [] and not playground[".error:visible"].count()


def test_trailing_whitespace_in_regex_is_trimmed_or_shows_warning(playground):
    playground.fill_and_wait("#A .regex", "\\S+|\\s+\r\n")
    expect(playground["#A .regex"]).to_have_value(r"\S+|\s+")
    assert "\n" not in playground["#command"].text_content()
    playground.fill_and_wait("#A .regex", r"\S+| ")
    expect(playground["#A .rewritten"]).to_contain_text("ends with a space")


def test_unavailable_url_values_are_reported(playground, server_url):
    initial_html = playground.get_results_html()
    parameters = {"A.tokenizer": "private.json", "B.preset": MARKUP, "corpus": "private.json", "size": "7"}
    playground.page.goto("about:blank")
    playground.open_url(f"{server_url}#{urlencode(parameters)}")
    for expected_text in ("the tokenizer", MARKUP, "the corpus", "the vocabulary size"):
        expect(playground["#url-error"]).to_contain_text(expected_text)
    assert playground.get_results_html() == initial_html and not playground["#url-error img"].count()


def test_invalid_regex_in_url_renders_no_result(playground, server_url):
    playground.page.goto("about:blank")
    playground.open_url(f"{server_url}#B.regex=(")
    expect(playground["#B .pattern-error"]).to_be_visible()
    assert playground.locate_tokens("A").count() > 0
    assert playground.locate_tokens("B").count() == 0
    assert playground["#summary"].inner_text() == ""
    playground.select_source("B", "gpt2")
    expect(playground["#summary"]).to_contain_text("gpt2")


def test_pattern_is_checked_when_other_variant_is_invalid(playground, server_url):
    playground.page.goto("about:blank")
    playground.open_url(f"{server_url}#{urlencode({'A.regex': '(', 'B.regex': r'\S+|\s'})}")
    expect(playground["#B .verdict"]).to_have_attribute("data-outcome", "passed")


def test_empty_outputs_show_placeholder_after_error(playground, server_url):
    playground.page.goto("about:blank")
    playground.open_url(f"{server_url}#B.regex=(abc")
    output_elements = playground["#example, #B .tokens, #summary, #command"]
    get_notices_script = "nodes => nodes.map(node => getComputedStyle(node, '::before').content)"
    notices = output_elements.evaluate_all(get_notices_script)
    assert ["until the error" in notice for notice in notices] == [True] * 4
    playground.select_source("B", "gpt2")
    assert output_elements.evaluate_all(get_notices_script) == ["none"] * 4
