import json
import shlex
from pathlib import Path

import pytest

import bpe
from tests.support import run_bpelab


@pytest.fixture(autouse=True)
def create_input_files(temporary_working_directory):
    bpe.train(["one two"], 256).save("bytes.json")
    Path("en.txt").write_text("one two\n")
    Path("hi.txt").write_text("एक दो\n", "utf-8")
    Path("gold.tsv").write_text("ones\tone s\n")
    Path("invalid.json").write_text('{"model": {}}')


def test_probe_prints_json_and_writes_html():
    text_arguments = ("--text", "en.txt", "--text", "hi.txt", "--parallel")
    options = ("--pattern", "gpt2", "--terms", "arabic", "--json", "--html", "out.html")
    process = run_bpelab("probe", "bytes.json", *text_arguments, *options)
    (metrics,) = json.loads(process.stdout)["tokenizers"]
    assert metrics["name"] == "bytes.json"
    fertility_rows = [(row["corpus"], row["tokens"], row["chunk_parity"]) for row in metrics["fertility"]]
    assert fertility_rows == [("en", 7, 1), ("hi", 13, 1.5)]
    assert (metrics["vocabulary"]["entries"], metrics["vocabulary"]["fragments"]) == (256, 128)
    assert (metrics["diacritics"]["marks"], metrics["diacritics"]["marks_fused"]) == (31, 0)
    assert "صَلَاة" in Path("out.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("script", "expected_values"), [("deva", ("Devanagari", "devanagari", 0)), ("LATIN", ("Latin", None, 53))]
)
def test_script_option_selects_script_and_word_list(script, expected_values):
    bpe.train("ab", 257).save("pair.json")
    report = json.loads(run_bpelab("probe", "pair.json", "--script", script, "--json").stdout)
    vocabulary = report["tokenizers"][0]["vocabulary"]
    assert (report["script"], report["word_list"], vocabulary["entries_with_letter"]) == expected_values


def test_probe_reports_morphology_and_reproducible_command():
    arguments = ["bytes.json", "--text", "en.txt", "hi.txt", "--segmentations", "gold.tsv", "--json"]
    report = json.loads(run_bpelab("probe", *arguments).stdout)
    (metrics,) = report["tokenizers"]
    assert metrics["morphology"] == [{"source": "gold.tsv", "word_count": 1, "precision": 1 / 3, "recall": 1}]
    assert [row["corpus"] for row in metrics["fertility"]] == ["en", "hi"]
    assert json.loads(run_bpelab(*shlex.split(report["command"])[1:], "--json").stdout) == report


def test_probe_accepts_text_option_before_tokenizer_argument():
    arguments = ["--document-separator", " ", "--json", "--text", "en.txt", "bytes.json"]
    (metrics,) = json.loads(run_bpelab("probe", *arguments).stdout)["tokenizers"]
    assert metrics["fertility"][0]["documents"] == 2


def test_details_option_prints_terms_and_scripts():
    stdout = run_bpelab("probe", "bytes.json", "--terms", "devanagari", "--details").stdout.decode()
    for expected_text in ("arabizi", "With Devanagari letters", "किताब", "Mark-only"):
        assert expected_text in stdout


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["bytes.json", "--terms", "missing.json"], "no word list 'missing.json'"),
        (["bytes.json", "--text", "en.txt", "--html", "en.txt"], "also an input"),
        (["bytes.json", "--script", "Devnagari"], "Did you mean Devanagari"),
        (["bytes.json", "--segmentations", "en.txt"], "en.txt"),
        (["bytes.json", "--segmentations", "missing.tsv"], "missing.tsv"),
        (["bytes.json", "--segmentations", "gold.tsv", "--html", "gold.tsv", "--force"], "also an input"),
        (["invalid.json"], "invalid.json"),
    ],
)
def test_probe_exits_2_on_invalid_input(arguments, expected_message):
    process = run_bpelab("probe", *arguments)
    assert (process.returncode, process.stdout, process.stderr.count(b"\n")) == (2, b"", 1)
    assert expected_message in process.stderr.decode()
    assert Path("en.txt").read_text() == "one two\n"
