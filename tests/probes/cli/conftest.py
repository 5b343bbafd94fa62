import json

import pytest

from tests.support import ROOT, run_bpelab


@pytest.fixture(autouse=True)
def temporary_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.fixture(scope="session")
def tokenizer_path(tmp_path_factory):
    """The path of a tokenizer with 400 tokens and an EOS token, trained on the Hindi sample."""
    path = tmp_path_factory.mktemp("cli") / "tokenizer.json"
    options = ["--vocab-size", 400, "--special", "eos=<|end|>", "-o", path, "--json"]
    process = run_bpelab("train", "sample:hi", *options)
    assert json.loads(process.stdout)["vocab_size"] == 400
    assert b"model-written" in process.stderr
    return path
