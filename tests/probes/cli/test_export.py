import json
from pathlib import Path

import pytest

import bpe
from tests.support import run_bpelab


@pytest.fixture(autouse=True)
def create_input_files(temporary_working_directory):
    bpe.train("the cat sat on the mat", 262).save("tokenizer.json")


@pytest.mark.parametrize("library", ["tiktoken", "huggingface"])
def test_exported_tokenizer_loads_with_same_ids(library):
    process = run_bpelab("export", "tokenizer.json", "--to", library, "-o", "out", "--json")
    assert (process.returncode, process.stderr) == (0, b"")
    assert [Path(path).is_file() for path in json.loads(process.stdout)["files"]] == [True, True]
    assert bpe.load("out").encode("the cat") == bpe.load("tokenizer.json").encode("the cat")


@pytest.mark.parametrize(
    ("arguments", "expected_cause"),
    [
        (["--to", "tiktoken", "-o", "tokenizer"], b"also an input"),
        (["--to", "tiktoken", "-o", "out", "--pattern", r"\S+"], b"would lose"),
        (["--to", "onnx", "-o", "out"], b"tiktoken or huggingface"),
        (["--to", "huggingface", "-o", "missing/out"], b"does not exist"),
    ],
)
def test_rejected_export_writes_nothing(arguments, expected_cause, tmp_path):
    process = run_bpelab("export", "tokenizer.json", *arguments)
    assert process.returncode == 2
    assert expected_cause in process.stderr and process.stderr.count(b"\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["tokenizer.json"]


def test_export_overwrites_saved_tokenizer_only_with_force():
    bpe.train("other", 257).save("existing.json")
    arguments = ["export", "tokenizer.json", "--to", "tiktoken", "-o", "existing.json"]
    assert run_bpelab(*arguments).returncode == 2
    assert len(bpe.load("existing.json")) == 257
    assert run_bpelab(*arguments, "--force").returncode == 0
    assert len(bpe.load("existing.json")) == 262
