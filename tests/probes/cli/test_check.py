import json
from pathlib import Path

import pytest

from tests.support import run_bpelab


@pytest.fixture(autouse=True)
def create_input_files(temporary_working_directory):
    Path("en.txt").write_text("one two\n")
    Path("hi.txt").write_text("किताब\n", "utf-8")


@pytest.mark.parametrize(
    ("patterns", "expected_exit_code"), [(["gpt2", "cl100k"], 0), ([r"\S+"], 1), (["gpt2", r"\S+"], 1)]
)
def test_check_exits_1_only_for_lossy_pattern(patterns, expected_exit_code):
    process = run_bpelab("check", *patterns, "--json")
    assert process.returncode == expected_exit_code
    assert json.loads(process.stdout)["passed"] == (expected_exit_code == 0)


@pytest.mark.parametrize(
    ("arguments", "expected_ratios"),
    [
        (["cl100k", "cl100k+marks", "--text", "*.txt"], [3, 1]),
        (["cl100k", "--text", "en.txt", "hi.txt"], [None, None]),
    ],
)
def test_check_json_lists_lower_bounds_per_corpus(arguments, expected_ratios):
    lower_bounds = json.loads(run_bpelab("check", *arguments, "--json").stdout)["lower_bounds"]
    expected_rows = [("hi", "Devanagari", 3), ("en", "Latin", 2)]
    assert [(row["corpus"], row["script"], row["chunk_count"]) for row in lower_bounds] == expected_rows
    assert [row["ratio"] for row in lower_bounds] == expected_ratios


def test_check_applies_encoding_and_document_separator():
    Path("fr.txt").write_bytes("é\nb|c".encode("cp1252"))
    options = ["--text", "fr.txt", "--encoding", "cp1252", "--document-separator", "|", "--json"]
    (lower_bound,) = json.loads(run_bpelab("check", "gpt2", *options).stdout)["lower_bounds"]
    assert lower_bound["chunk_count"] == 4


def test_check_html_overwrites_user_file_only_with_force():
    (html_path := Path("notes.html")).write_text("notes")
    arguments = ["check", "cl100k", "--text", "hi.txt", "--html", html_path]
    assert (run_bpelab(*arguments).returncode, html_path.read_text()) == (2, "notes")
    assert run_bpelab(*arguments, "--force").returncode == 0
    assert '<svg class="chart"' in html_path.read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        ["(a"],
        ["gpt2", "gpt2", "gpt2"],
        ["--text", "en.txt", "hi.txt"],
        ["gpt2", "--text", "en.txt", "missing.txt"],
        ["gpt2", "--whole-files"],
        ["gpt2", "--text", "en.txt", "--html", "en.txt", "--force"],
    ],
)
def test_check_exits_2_on_invalid_input(arguments):
    process = run_bpelab("check", *arguments)
    assert (process.returncode, process.stdout, process.stderr.count(b"\n")) == (2, b"", 1)
    assert Path("en.txt").read_text() == "one two\n"
