import subprocess
from pathlib import Path

import bpe
from probes.corpora import open_corpus
from tests.support import BPELAB_COMMAND, run_bpelab


def test_train_keeps_line_feeds(tokenizer_path):
    lines = [line + "\n" for line in open_corpus("sample:hi")]
    assert bpe.load(tokenizer_path) == bpe.train(lines, 400, special_tokens={"eos": "<|end|>"})
    assert bpe.load(tokenizer_path).tokens("।\n") == ["।\n".encode()]


def test_train_reports_input_format():
    process = run_bpelab(
        "train", "-", "--vocab-size", 258, "-o", "out.json", input=b'{"text": "\\u0915"}\n' * 2
    )
    assert b"Read stdin (JSON Lines, field 'text'): 2 documents, 6 bytes" in process.stderr


def test_train_saves_after_broken_pipe():
    command = [*BPELAB_COMMAND, "train", "sample", "--vocab-size=400", "--steps", "-o", "out.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert len(bpe.load("out.json")) == 400


def test_add_reports_existing_token_and_duplicate_role(tokenizer_path):
    assert b"Not added" in run_bpelab("add", tokenizer_path, "--word=a", "-o", "out.json").stderr
    process = run_bpelab("add", tokenizer_path, "--special=eos=<a>", "--special=eos=<b>", "-o", "other.json")
    assert b"Only one token" in process.stderr


def test_train_steps_prints_merges():
    process = run_bpelab("train", "-", "--vocab-size", 258, "--steps", "-o", "out.json", input=b"zzzz ab\n")
    assert b"zz" in process.stdout.splitlines()[0]
    assert process.stdout.splitlines()[-1].startswith(b"Saved")


def test_mix_option_requires_multiple_corpora():
    Path("corpus").mkdir()
    Path("corpus/large.txt").write_text("ab\n" * 100)
    Path("corpus/small.txt").write_text("cdcdcd")
    options = ("--mix=0", "--vocab-size=257", "-o", "out.json")
    assert run_bpelab("train", "corpus", *options).returncode == 2
    assert run_bpelab("train", "corpus/*.txt", *options).returncode == 0
    assert bpe.load("out.json").merges == [(b"c", b"d")]


def test_preserve_graphemes_option_selects_rule():
    run_bpelab("train", "sample:hi", "--preserve-graphemes", "--vocab-size=500", "-o", "out.json")
    lines = [line + "\n" for line in open_corpus("sample:hi")]
    assert bpe.load("out.json") == bpe.train(lines, 500, score=bpe.rules.preserve_graphemes)
