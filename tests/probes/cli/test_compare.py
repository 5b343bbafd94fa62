import csv
import json
import shlex
from importlib.util import find_spec
from itertools import batched
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bpe
import probes
from probes.cli import app
from probes.corpora import open_corpus, sample
from tests.support import run_bpelab, skip_or_fail

SAMPLE_LINES = list(sample()[0])
CORPORA = ["sample:en", "sample:hi"]


def run_compare(*arguments):
    process = run_bpelab("compare", "--json", *arguments)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_compare_prints_mark_statistics_and_token_change():
    report, process = run_compare(), run_bpelab("compare")
    stdout = process.stdout.decode()
    assert len(stdout.splitlines()) <= 35
    for row in report["mark_probes"]:
        assert f"{row['detached_share']:.1%}" in stdout and f"{row['grapheme_cut_share']:.1%}" in stdout
    assert sum(bool(row["vocalized_over_plain"]) for row in report["mark_probes"]) == 2
    for row in report["rows"][1::2]:
        assert stdout.count(f"{row['change_percent']:+.1f}%") == 2  # In the table and in the summary.


def test_recorded_command_reproduces_output():
    line_ranges = {"-train.csv": (0, 200), "extra.csv": (50, 90), "test.csv": (190, None)}
    for file_name, (start, end) in line_ranges.items():
        lines = [line.replace('"', "") for line in SAMPLE_LINES[start:end]]
        csv_rows = [f'{index},"é {line}",no' for index, line in enumerate(lines)]
        Path(file_name).write_text("\n".join(["id,body,other", *csv_rows]), "cp1252", errors="replace")
    bpe.train(SAMPLE_LINES, 280, "gpt2").save("base.json")
    regex = r"-|'\w+| ?\S+"
    report = run_compare(
        *("--tokenizer", "base.json", "--pattern", regex, "--like", "base.json", "--pattern", "gpt2"),
        *("--vocab-size", 400, "--vocab-size", 300, "--seed", 7, "--balance", "--normalize", "NFD"),
        *("--field", "body", "--encoding", "cp1252", "--test", "test set=test.csv"),
        *("--", "-train.csv", "extra.csv"),
    )
    assert list(report["patterns"]) == ["base.json", regex, "base-style", "base-style+marks", "gpt2"]
    assert list(report["normalizers"].values()) == [None] + [{"type": "NFD"}] * 4
    assert {row["corpus"] for row in report["rows"]} == {"test set"}
    assert report["evaluation"][0]["documents"] == len(SAMPLE_LINES[190:])
    assert (report["training"][0]["documents"], report["mix"]) == (190, 0)  # No text is discarded.
    assert (report["rows"][0]["vocab_size_reached"], report["rows"][0]["change_percent"]) == (280, 0)
    assert run_compare(*shlex.split(report["command"])[2:]) == report


def test_whole_files_option_holds_out_entire_files(tmp_path):
    for file_index in range(20):
        lines = SAMPLE_LINES[5 * file_index : 5 * file_index + 5]
        Path(f"{file_index}.txt").write_text("\n".join(lines), "utf-8")
    report = run_compare(tmp_path, "--whole-files", "--vocab-size", 300, "--details")
    assert (report["training"][0]["documents"], report["evaluation"][0]["documents"]) == (18, 2)
    assert "--whole-files" in report["command"]
    assert report["probes"]["tokenizers"][0]["fertility"][0]["tokens"] == report["rows"][0]["tokens"]


def test_compare_writes_tokenizers_html_and_chart(tmp_path):
    Path("test.txt").write_text("A line to count.")
    report = run_compare(
        *("--pattern", "gpt2+marks", "--pattern", r"/|\S+", "--vocab-size", 300, "--vocab-size", 400),
        *("--test", "test.txt", "--save", ".", "--html", "report.html", "--chart", "chart.svg"),
    )
    file_names = [f"{stem}-{size}.json" for size in (300, 400) for stem in ("gpt2+marks", "pattern-2")]
    assert {path.name for path in tmp_path.iterdir()} == {*file_names, "test.txt", "report.html", "chart.svg"}
    for file_name, row in zip(file_names, report["rows"], strict=True):
        tokenizer = bpe.load(file_name)
        assert tokenizer.vocab_size == row["vocab_size"]
        assert len(tokenizer.encode("A line to count.")) == row["tokens"]
    page_html = Path("report.html").read_text("utf-8")
    assert page_html.count("<svg") == 1
    assert report["training"][0]["sha256"] in page_html
    assert report["training"][0]["credit"].split()[-1] in page_html


@pytest.mark.parametrize(
    ("arguments", "expected_cause"),
    [
        (("missing.txt", "--pattern", "cl100"), "Did you mean"),
        (("missing.txt", "--vocab-size", 10), "vocabulary size"),
        (("--pattern", "cl100k", "--tokenizer", "cl100k-4096.json", "--save", "."), "also an input"),
        (("--like", "cl100k-4096.json", "--html", "cl100k-4096.json"), "also an input"),
        (("--save", "cl100k-4096.json"), "is a file"),
        (("--html", "out.svg", "--chart", "./out.svg"), "same path"),
        (("--normalize", "NFC", "--normalize", "NFKC"), "--normalize takes one value"),
        (("--chart", "chart.jpg"), "chart.jpg"),
        (("--recipe", "--pattern gpt2"), "start with a name"),
        (("--recipe", "a: --patern gpt2"), "--patern"),
        (("--recipe", "a: --vocab-size 300"), "--vocab-size"),
        (("--recipe", "a: sample"), "'sample'"),
        (("--recipe", "a: --pattern 'open"), "quotation"),
        (("--recipe", r"a: --pattern \w+|\W"), "backslash"),
        (("--recipe", "a: --ties invalid"), "invalid"),
        (("--recipe", "a: --min-count 0"), "--min-count"),
        (("--recipe", "a: --parity sample:en"), "--parity"),
        (("--seed", 1, "--seed=2"), "--seed takes one value"),
    ],
)
def test_invalid_input_exits_2_without_writing(tmp_path, arguments, expected_cause):
    tokenizer_path = tmp_path / "cl100k-4096.json"
    bpe.train([], 256, "gpt2").save(tokenizer_path)
    original_bytes = tokenizer_path.read_bytes()
    process = run_bpelab("compare", *arguments)
    (error_line,) = process.stderr.decode().splitlines()
    assert process.returncode == 2
    assert expected_cause in error_line
    assert (list(tmp_path.iterdir()), tokenizer_path.read_bytes()) == ([tokenizer_path], original_bytes)


def test_compare_accepts_tokenizers_with_same_file_name():
    for subdirectory, pattern in {"a": "gpt2", "b": "cl100k"}.items():
        Path(subdirectory).mkdir()
        bpe.train([], 256, pattern).save(f"{subdirectory}/tokenizer.json")
    arguments = "compare --json --vocab-size 300 --like a/tokenizer.json --like b/tokenizer.json --save out"
    patterns_by_variant = json.loads(CliRunner().invoke(app, arguments).stdout)["patterns"]
    assert list(patterns_by_variant) == [
        f"{subdirectory}/tokenizer-style{suffix}" for subdirectory in "ab" for suffix in ("", "+marks")
    ]
    assert len(list(Path("out").iterdir())) == 4

    pretrained_report = run_compare("--tokenizer", "a/tokenizer.json", "--tokenizer", "b/tokenizer.json")
    assert run_compare(*shlex.split(pretrained_report["command"])[2:]) == pretrained_report


def test_recipe_option_and_train_command_produce_equal_tokenizers():
    options = "--pattern o200k --normalize NFC --whole-characters --max-token-bytes 9 --min-count 3 --mix 0.5"
    variant_options = ["--pattern=cl100k+marks", "--recipe=same:", f"--recipe=custom: {options}"]
    report = run_compare(
        *CORPORA, *variant_options, "--vocab-size=500", "--test=sample:ar", "--repeats=2", "--save=."
    )
    assert report["rows"][1]["change_percent"] == 0
    assert report["variants"][1]["settings"] == {"pattern": "cl100k+marks"}
    assert run_compare(*shlex.split(report["command"])[2:]) == report
    for language in ("en", "hi"):  # `train` appends no line feed to JSON Lines records.
        Path(f"{language}.jsonl").write_text("\n".join(map(json.dumps, open_corpus(f"sample:{language}"))))
    run_bpelab("train", "en.jsonl", "hi.jsonl", *options.split(), "--vocab-size=500", "-o", "out.json")
    assert bpe.load("out.json") == bpe.load("custom-500.json")


def test_recipe_preserves_quoted_backslashes():
    report = run_compare(
        "sample:en", "--vocab-size=400", r"--pattern=\w+|\W", r'--recipe=same: --pattern "\w+|\W"'
    )
    assert report["patterns"]["same"] == r"\w+|\W"


def test_parity_text_excludes_evaluated_lines():
    recipe_option = "--recipe=parity: --parity sample:en --parity sample:hi"
    run_compare(*CORPORA, recipe_option, "--vocab-size=600", "--save=.")
    training_texts = probes.compare(CORPORA, vocab_sizes=256).split.training
    assert bpe.load("parity-600.json") == bpe.train_with_parity(training_texts, 600, parallel=training_texts)
    process = run_bpelab("compare", "sample:ar", "x=sample:ar_vocalized", recipe_option, "--test=sample:hi")
    assert b"--parity has no lines left" in process.stderr


def test_like_accepts_tokenizer_trained_with_defaults():
    bpe.train(SAMPLE_LINES, 300).save("tokenizer.json")
    report = run_compare("--like=tokenizer.json", "--vocab-size=600")
    assert [variant["settings"]["pattern"] for variant in report["variants"]] == ["cl100k", "cl100k+marks"]
    assert run_compare(*shlex.split(report["command"])[2:]) == report


def test_document_separator_keeps_line_feeds_in_documents():
    documents = ["\n".join(line_pair) for line_pair in batched(SAMPLE_LINES, 2, strict=True)]
    Path("text.txt").write_text("".join(f"{document}\n<|end|>" for document in documents), "utf-8")
    arguments = "text.txt", "--vocab-size=400", r"--pattern=\w+|\W", r"--pattern=\w+|\.\n|\W"
    assert run_compare(*arguments)["summary"][0]["identical_split"]
    report = run_compare(*arguments, "--document-separator=<|end|>")
    assert not report["summary"][0]["identical_split"]
    assert run_compare(*shlex.split(report["command"])[2:]) == report


def test_terms_and_segmentations_are_passed_to_probes():
    Path("gold.tsv").write_text("walked\twalk ed\nbooks\tbook s\n")
    arguments = "sample:en", "--vocab-size=256", "--terms=devanagari", "--segmentations=gold.tsv"
    report = run_compare(*arguments)
    (morphology,) = report["probes"]["tokenizers"][0]["morphology"]
    assert (morphology["precision"], morphology["recall"]) == (2 / 9, 1)  # Each byte is a token.
    assert report["probes"]["word_list"] == "devanagari"
    assert run_compare(*shlex.split(report["command"])[2:]) == report


def test_csv_equals_json_rows():
    arguments = "--vocab-size=300", "--vocab-size=400", "--repeats=2", "--csv=rows.csv"
    report = run_compare(*CORPORA, *arguments)
    csv_rows = list(csv.DictReader(Path("rows.csv").read_text("utf-8").splitlines()))
    for json_row, csv_row in zip(report["rows"], csv_rows, strict=True):
        for key in ("change_interval", "change_range"):
            json_row[f"{key}_low"], json_row[f"{key}_high"] = json_row.pop(key)
        assert csv_row == {key: "" if value is None else str(value) for key, value in json_row.items()}


def test_model_options_are_passed_to_model():
    if not find_spec("torch"):
        skip_or_fail('requires torch: pip install ".[model]"')
    model_options = {"tokens": 1024, "seeds": 2, "layers": 1, "width": 32, "device": "cpu", "budget": "text"}
    arguments = [f"--model-{option}={value}" for option, value in model_options.items()]
    report = run_compare("sample:hi", "--vocab-size=500", *arguments)
    assert report["model_method"].items() >= model_options.items()
    assert report["model_method"]["parameters"] == 501 * 32 + 10 * 32 * 32 + 3 * 32
    baseline_row, variant_row = report["model"]
    assert baseline_row["training_bytes"] == variant_row["training_bytes"]
    lower_limit, upper_limit = variant_row["change_interval"]
    assert lower_limit < variant_row["change_percent"] < upper_limit
    assert set(arguments) <= set(shlex.split(report["command"]))
