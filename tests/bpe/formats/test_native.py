import errno
import json
import os
import pickle

import pytest

import bpe
from tests.support import ROOT

DATA_DIRECTORY = ROOT / "tests" / "data"


@pytest.fixture
def tokenizer_path(tmp_path):
    path = tmp_path / "tokenizer.json"
    bpe.train("the theme 100% कि", 300, "gpt2+marks").save(path)
    return path


def test_version_1_file_keeps_ids():
    tokenizer = bpe.load(DATA_DIRECTORY / "saved-v1.json")
    assert tokenizer.roles == {"eos": "<|end|>"}
    for text, ids in json.loads((DATA_DIRECTORY / "saved-v1-ids.json").read_text("utf-8")).items():
        assert tokenizer.encode(text, allow_special=True) == ids


def test_saved_file_has_one_merge_per_line(tokenizer_path):
    assert '  ["h", "e", 256],' in tokenizer_path.read_text("utf-8").splitlines()
    assert json.loads(tokenizer_path.read_bytes())["pattern"] == [bpe.with_marks("gpt2")]


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_message"),
    [
        ('"version": 1', '"version": 3', "upgrade bpelab"),
        ('  ["h", "e", 256],\n', "", "merge_count is"),
        ('["h", "e", 256]', '["h", "q", 256]', "not in the vocabulary"),
        ('["h", "e", 256]', '["h", "e", 257]', "share the id 257"),
        ('["h", "e", 256]', '["h", "e", -5]', "not -5"),
        ('["h", "e", 256]', "[104, 101, 256]", r"merges\[\]\[0\] must be a string, not 104"),
        ('"added_tokens": [', '"added_tokens": [{"text": "a", "id": 900, "x": 1}', "unknown key 'x'"),
        ('"roles"', '"rolls"', "roles is missing"),
    ],
)
def test_malformed_or_newer_file_is_rejected(tokenizer_path, old_text, new_text, expected_message):
    tokenizer_path.write_text(tokenizer_path.read_text("utf-8").replace(old_text, new_text), "utf-8")
    with pytest.raises(bpe.FormatError, match=expected_message):
        bpe.load(tokenizer_path)


def test_failed_save_keeps_existing_file(tokenizer_path, monkeypatch):
    def raise_disk_full_error(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    original_content = tokenizer_path.read_bytes()
    monkeypatch.setattr(os, "fsync", raise_disk_full_error)
    with pytest.raises(OSError, match=r"No space left.*tokenizer\.json"):
        bpe.train("other", 300).save(tokenizer_path)
    assert tokenizer_path.read_bytes() == original_content
    assert list(tokenizer_path.parent.iterdir()) == [tokenizer_path]


def test_save_keeps_permissions_and_symlinks(tokenizer_path):
    tokenizer_path.chmod(0o600)
    link_path = tokenizer_path.with_name("link.json")
    link_path.symlink_to(tokenizer_path)
    bpe.train("other", 257).save(link_path)
    assert link_path.is_symlink()
    assert tokenizer_path.stat().st_mode & 0o777 == 0o600
    assert len(bpe.load(tokenizer_path)) == 257


def test_vocabulary_byte_limit_is_enforced(monkeypatch):
    monkeypatch.setattr(bpe.limits, "MAX_VOCABULARY_BYTES", 10_000)
    with pytest.raises(bpe.VocabularyError, match="10,000 bytes"):
        bpe.train("a" * 2**16, 300, "none")


@pytest.mark.parametrize("filename", ["saved-v2.json", "tokenizer-v2.pickle"])
def test_version_2_tokenizer_keeps_ids_roles_and_settings(filename, tmp_path):
    from transformers import AutoTokenizer

    path = DATA_DIRECTORY / filename
    tokenizer = bpe.load(path) if path.suffix == ".json" else pickle.loads(path.read_bytes())
    for text, ids in json.loads((DATA_DIRECTORY / "saved-v2-expected.json").read_bytes())["ids"].items():
        assert tokenizer.encode(text, allow_special=True) == ids
    assert (tokenizer.roles, tokenizer.raw_entries) == ({"bos": "<s>", "eos": "</s>"}, {283: "™"})
    tokenizer.save(tmp_path / "saved.json")
    assert (tmp_path / "saved.json").read_bytes() == (DATA_DIRECTORY / "saved-v2.json").read_bytes()
    bpe.export(tokenizer, "huggingface", tmp_path / "export")
    exported_tokenizer = AutoTokenizer.from_pretrained(tmp_path / "export")
    assert exported_tokenizer.encode("the cat") == [280, 259, 276, 257]
    assert exported_tokenizer.model_max_length == 64
    messages = [{"role": "user", "content": "Hi"}]
    assert exported_tokenizer.apply_chat_template(messages, tokenize=False) == "Hi</s>"


def test_version_2_counts_pickle_keeps_counts_and_stages():
    counts = pickle.loads((DATA_DIRECTORY / "counts-v2.pickle").read_bytes())
    expected_values = json.loads((DATA_DIRECTORY / "saved-v2-expected.json").read_bytes())
    assert list(counts.items()) == list(expected_values["chunk_counts"].items())
    assert bpe.train(counts, 280) == bpe.train(expected_values["training_text"], 280, "gpt2+marks")
