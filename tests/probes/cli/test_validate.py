import json
from pathlib import Path

import pytest

import bpe
from tests.support import run_bpelab


@pytest.fixture(autouse=True)
def create_input_files(temporary_working_directory):
    bpe.train("the cat sat on the mat", 262).to_huggingface().save("reference.json")


def test_validate_reads_corpus_from_standard_input():
    process = run_bpelab("validate", "reference.json", "-", "--json", input=b"the cat\nthe mat\n")
    report = json.loads(process.stdout)
    assert (process.returncode, report["passed"]) == (0, True)
    document_counts = [(library["reference"], library["documents"]) for library in report["libraries"]]
    assert document_counts == [("export", 2), ("original", 2)]


def test_validate_exits_1_on_corrupted_vocabulary():
    tokenizer_json = json.loads(Path("reference.json").read_bytes())
    vocab = tokenizer_json["model"]["vocab"]
    vocab["q"], vocab["z"] = vocab["z"], vocab["q"]
    Path("corrupt.json").write_text(json.dumps(tokenizer_json))
    process = run_bpelab("validate", "corrupt.json", "--against", "reference.json")
    assert process.returncode == 1
    assert b"(113)" in process.stdout and b"(122)" in process.stdout and b"Failed" in process.stdout


def test_validate_exits_2_on_truncated_file():
    Path("truncated.json").write_bytes(Path("reference.json").read_bytes()[:900])
    process = run_bpelab("validate", "truncated.json")
    assert process.returncode == 2
    assert process.stderr.count(b"\n") == 1 and b"truncated.json" in process.stderr
