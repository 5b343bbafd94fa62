"""Model directories whose tokenizer depends on the class, compared with transformers."""

import pytest
from transformers import AutoTokenizer

import bpe
import probes
from bpe.formats.huggingface.model_settings import DEFAULT_ROLES, find_roles

SPECIAL_TOKENS = ["<s>", "</s>", "<unk>", "<pad>", "<mask>", "<|endoftext|>"]
TEXT = "It's the 2024 cat.\n\n  cafe\u0301"


@pytest.fixture
def model_directory(tokenizer_json, write_file, tmp_path):
    """A directory with only vocab.json and merges.txt."""
    vocab = tokenizer_json["model"]["vocab"] | {
        text: 900 + index for index, text in enumerate(SPECIAL_TOKENS)
    }
    write_file(vocab, "vocab.json")
    write_file("\n".join(map(" ".join, tokenizer_json["model"]["merges"])).encode(), "merges.txt")
    return tmp_path


@pytest.mark.parametrize(
    ("model_type", "config", "prefix_ids", "suffix_ids"),
    [
        ("roberta", {}, [900], [901]),
        ("opt", {"add_bos_token": True, "bos_token": "</s>", "eos_token": "</s>"}, [901], []),
        ("qwen2", {}, [], []),
        ("gpt2", {"add_prefix_space": True}, [], []),
    ],
)
def test_vocab_and_merges_match_auto_tokenizer(
    model_type, config, prefix_ids, suffix_ids, model_directory, write_file
):
    write_file({"model_type": model_type}, "config.json")
    write_file(config, "tokenizer_config.json")
    source_tokenizer, tokenizer = AutoTokenizer.from_pretrained(model_directory), bpe.load(model_directory)
    assert source_tokenizer.encode(TEXT) == [*prefix_ids, *tokenizer.encode(TEXT), *suffix_ids]
    for export_source in (model_directory, tokenizer):
        bpe.export(export_source, "huggingface", model_directory / "export")
        exported_tokenizer = AutoTokenizer.from_pretrained(model_directory / "export")
        assert exported_tokenizer.encode(TEXT) == source_tokenizer.encode(TEXT)
        assert exported_tokenizer.special_tokens_map == source_tokenizer.special_tokens_map


def test_qwen2_model_type_changes_pattern(model_directory, write_file):
    gpt2_ids = bpe.load(model_directory).encode(TEXT)
    write_file({"model_type": "qwen2"}, "config.json")
    assert bpe.load(model_directory).encode(TEXT) != gpt2_ids
    assert probes.validate(model_directory, {"text": [TEXT]}).passed


def test_vocab_and_merges_of_unknown_class_require_pattern(model_directory, write_file):
    write_file({"tokenizer_class": "RemoteTokenizer"}, "tokenizer_config.json")
    write_file({"<think>": 906}, "added_tokens.json")
    with pytest.raises(bpe.FormatError, match="RemoteTokenizer"):
        bpe.load(model_directory)
    assert bpe.load(model_directory, "cl100k").encode("<think>") == [906]


def test_llama_class_ignores_add_prefix_space(tokenizer_json, write_file, sample_lines, tmp_path):
    write_file(tokenizer_json)
    write_file({"tokenizer_class": "LlamaTokenizerFast", "add_prefix_space": True}, "tokenizer_config.json")
    expected_ids = AutoTokenizer.from_pretrained(tmp_path)(sample_lines, add_special_tokens=False).input_ids
    assert list(map(bpe.load(tmp_path).encode, sample_lines)) == expected_ids
    bpe.export(tmp_path, "huggingface", tmp_path / "export")
    assert AutoTokenizer.from_pretrained(tmp_path / "export")(sample_lines).input_ids == expected_ids


def test_remote_code_is_not_run(tokenizer_json, write_file, tmp_path):
    write_file(tokenizer_json)
    write_file(f"open({str(tmp_path / 'executed')!r}, 'w')".encode(), "remote.py")
    config = {"tokenizer_class": "Remote", "auto_map": {"AutoTokenizer": ["remote.Remote", None]}}
    write_file(config | {"pad_token": "<pad>"}, "tokenizer_config.json")
    assert bpe.load(tmp_path).token_to_id("<pad>") == 900
    bpe.export(tmp_path, "huggingface", tmp_path / "export")
    assert AutoTokenizer.from_pretrained(tmp_path / "export").pad_token_id == 900
    assert not (tmp_path / "executed").exists()


def test_role_on_vocabulary_entry_adds_no_token(tokenizer_json, write_file, tmp_path):
    write_file(tokenizer_json)
    write_file({"eos_token": "Ċ"}, "tokenizer_config.json")
    tokenizer = bpe.load(tmp_path)
    assert (tokenizer.roles, tokenizer.added_tokens) == ({"eos": "\n"}, ())


@pytest.mark.parametrize(
    ("model_type", "roles"),
    [
        (name.replace("?", ""), roles)
        for pattern, roles in DEFAULT_ROLES.items()
        for name in pattern.split("|")
    ],
)
def test_default_roles_match_transformers(model_type, roles, model_directory, write_file):
    write_file({"model_type": model_type}, "config.json")
    assert find_roles(AutoTokenizer.from_pretrained(model_directory).special_tokens_map) == roles


@pytest.mark.parametrize(
    "config",
    [
        {"added_tokens_decoder": [1]},
        {"added_tokens_decoder": {"900": {"lstrip": True}}},
        {"added_tokens_decoder": {"x": {"content": "<a>"}}},
        {"additional_special_tokens": 3},
        {"tokenizer_class": []},
    ],
)
def test_malformed_config_is_rejected(config, tokenizer_json, write_file, tmp_path):
    write_file(tokenizer_json)
    write_file(config, "tokenizer_config.json")
    with pytest.raises(bpe.FormatError, match=tmp_path.name):
        bpe.load(tmp_path)


def test_validation_detects_ignored_model_type(model_directory, write_file, monkeypatch):
    write_file({"model_type": "qwen2"}, "config.json")
    monkeypatch.setattr("bpe.formats.huggingface.vocab_merges.MODEL_CONFIG", "other.json")
    assert not probes.validate(model_directory, {"text": [TEXT]}).passed
