import unicodedata
from io import StringIO

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

import bpe
import probes
from probes.views.escaping import BIDI_GUARD, escape_token, measure_cell_width
from probes.views.merge_log import format_merge

ANSI_STYLE = regex.compile(r"\x1b\[[\d;]*m")


def render_to_terminal(report, width=80, **options):
    file = StringIO()
    options = {"color_system": None, "no_color": False} | options
    Console(file=file, width=width, force_terminal=True, _environ={}, **options).print(report)
    return file.getvalue()


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        (b" \xe0\xa4", "·<E0 A4>"),
        ("\u064e\n\x1b".encode(), "◌\u064e\\n<U+001B>"),
        ("\t\u0301".encode(), "\\t◌\u0301"),
        ("❤\ufe0f\u20e3".encode(), "❤<U+FE0F>◌\u20e3"),
        ("e\u0301\u0302".encode(), "e\u0301\u0302"),
        ("\ufffd\u00a0·".encode(), "<U+FFFD><U+00A0><U+00B7>"),
    ],
)
def test_escape_token_makes_invisible_characters_visible(token, expected):
    assert escape_token(token) == expected


def test_steps_name_each_merge_and_end_with_the_result():
    lines = str(probes.show({"toy": bpe.train("abc abc", 258)}, "abcd", steps=True)).splitlines()
    assert [line.rstrip() for line in lines] == [
        "toy: 2 tokens, 1 chunk",
        "│abc│d│",
        "",
        "Merges in abcd",
        "  1 │a│b│c│d│",
        "     ^ ^  rank 0 → id 256",
        "  2 │ab│c│d│",
        "     ^^ ^  rank 1 → id 257",
        "  = │abc│d│",
        "     ids 257 100",
    ]


def test_note_is_below_carets_on_narrow_terminal():
    layout = probes.show(bpe.train("xy", 257), "abcdefghijxy", steps=True)
    row, carets, note = ANSI_STYLE.sub("", render_to_terminal(layout, 34)).splitlines()[5:8]
    assert note.strip() == "rank 0 → id 256" and carets.index("^") == row.index("x")


# `cell_width` is the width of `text` according to the C library's wcwidth.
@pytest.mark.parametrize(
    ("text", "cell_width"), [("你好", 4), ("👍", 2), ("किता", 4), ("कु", 1), ("e\u0301", 1)]
)
def test_carets_stay_under_their_tokens(text, cell_width):
    tokenizer = bpe.train([text] * 9 + ["xy"], 280, "none")
    *_, row, carets, _, _ = str(probes.show(tokenizer, f"{text}xy", steps=True)).splitlines()
    assert row[4:].rstrip() == f"│{text}│x│y│"
    assert carets.index("^ ^") == len("  1 │") + cell_width + len("│")


@pytest.mark.parametrize("options", [{}, {"color_system": "truecolor"}])
@given(st.text("a你كَ कि👍🏽", max_size=40), st.integers(30, 50))
def test_narrow_terminal_keeps_every_character(options, text, width):
    layout = probes.show({"t": bpe.train([text, "a"], 400, "none")}, text)
    lines = ANSI_STYLE.sub("", render_to_terminal(layout, width, **options)).splitlines()[1:]
    assert all(measure_cell_width(line) <= width for line in lines)
    assert regex.sub(f"[ │…{BIDI_GUARD}]", "", "".join(lines)) == escape_token(text.encode())


@pytest.mark.parametrize(
    "options", [{"color_system": "truecolor", "no_color": True}, {"color_system": "standard"}]
)
def test_bars_replace_unavailable_colors(options):
    output = render_to_terminal(probes.show(bpe.train("ab ab", 257), "ab c"), **options)
    assert "│ab│ │·│c│" in ANSI_STYLE.sub("", output)


def test_control_codes_and_markup_are_escaped():
    text = "\x1b[2J\x9b\u202e[red]:smile:\x07"
    layout = probes.show({text: bpe.train(text, 300, "none")}, text, steps=True)
    for report in layout, probes.check(r"\x1b\[red\]|\x1b", "\x1b|\\[b\\]"):
        output = ANSI_STYLE.sub("", render_to_terminal(report, 200, color_system="truecolor"))
        assert not regex.search(r"[\p{Cc}\p{Cf}]", output.replace("\n", ""))
        assert "[red]" in output
    assert "<U+001B>[2J<U+009B><U+202E>[red]:smile:<U+0007>" in str(layout)


def test_merge_line_shows_pair_count_and_runners_up():
    line = format_merge(bpe.Merge(0, 256, (b"a", b"b"), 3, (((b" ", b"a"), 2),)))
    assert line.plain == "  256  a + b → ab  count 3\n       next: · + a (2)"


def test_each_arabic_token_is_isolated():
    assert unicodedata.bidirectional(BIDI_GUARD) == "L"
    kaf, teh = "ك".encode(), "ت".encode()
    line = format_merge(bpe.Merge(0, 300, (kaf, teh), 3, (((teh, kaf), 2),))).plain
    for output in line, str(probes.show(bpe.train("كت كت تك", 262), "كت تك", steps=True)):
        assert "ك" in output
        assert not regex.search(r"\p{Arabic}", regex.sub(f"{BIDI_GUARD}[^ │]+{BIDI_GUARD}", "", output))
