from io import StringIO

import pytest
from rich.cells import cell_len
from rich.console import Console

import probes
from probes.comparison.example_word import find_example
from probes.corpora import sample
from probes.views.compare.report import build_terminal_report
from probes.views.escaping import BIDI_GUARD
from probes.views.terminal import TerminalReport

HINDI_LINES = list(sample()[1])
LONG_REGEX = r"[\p{L}\p{M}]+|\p{N}{1,3}|\s+|[^\s\p{L}\p{M}\p{N}]+"


@pytest.mark.parametrize("pattern_count", [1, 2, 6])
def test_no_number_is_lost_in_80_columns(pattern_count):
    patterns = ["cl100k", LONG_REGEX, "gpt2", "gpt2+marks", "o200k", r"\S+"][:pattern_count]
    comparison = probes.compare({"a very long label, " * 4: HINDI_LINES}, patterns, [300, 400])
    text = str(comparison)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert (LONG_REGEX in text) == (pattern_count > 1)
    assert pattern_count == 1 or find_example(comparison).word in text
    for row in comparison.rows:
        assert f"{row.tokens_per_word:.2f}" in text
        assert row.verdict is None or "{:+.1f} to {:+.1f}".format(*row.change_interval) in text


def test_control_characters_and_markup_are_escaped():
    label = "[red]\x1b[2J\u202e"
    corpora = {label: [f"{label} कि{index}" for index in range(60)]}
    comparison = probes.compare(corpora, {"\x07": "gpt2", label: "\\S+|\x1b"}, [256, 300])
    console = Console(file=StringIO(), width=80)
    console.print(TerminalReport(list(build_terminal_report(comparison, show_details=True))))
    assert "[red]" in console.file.getvalue()
    assert not set("\x1b\x07\u202e") & set(console.file.getvalue())


def test_right_to_left_names_are_isolated_in_summary():
    comparison = probes.compare({"نص عربي 2": list(sample()[3]), "עברית": HINDI_LINES}, vocab_sizes=1024)
    last_line = str(comparison).splitlines()[-1]
    assert f"نص عربي 2{BIDI_GUARD}" in last_line and f"עברית{BIDI_GUARD}" in last_line
