"""Load a model's tokenizer, extend it and export it, with all of its settings."""

import json
import re
import shutil
from contextlib import nullcontext

import pytest
import tokenizers
from tokenizers import decoders, processors
from transformers import AutoTokenizer

import bpe
from bpe.formats import tokenizer_sources
from bpe.formats.export_check import ExportMismatchError
from bpe.formats.huggingface import model_settings
from probes.corpora import open_corpus
from tests.support import read_nonblank_lines

GPT2 = "openai-community/gpt2"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROBERTA = "FacebookAI/roberta-base"
CHAT_MESSAGES = [{"role": "user", "content": "Hi"}]


@pytest.fixture
def copy_model(download_hub_file, tmp_path):
    """Return a function that copies a model's JSON files to a directory, and returns the directory."""

    def copy_files(model_name):
        model_directory = download_hub_file(model_name).parent
        bpe.load(model_name)
        for path in model_directory.glob("*.json"):
            shutil.copyfile(path, tmp_path / path.name)
        return tmp_path

    return copy_files


def test_extended_smollm2_keeps_settings(copy_model, shared_data, tmp_path_factory):
    model_directory, saved_path = copy_model(SMOLLM2), tmp_path_factory.mktemp("saved") / "hindi.json"
    original_tokenizer = AutoTokenizer.from_pretrained(model_directory)
    base_tokenizer = bpe.load(model_directory)
    hindi_lines = read_nonblank_lines(shared_data / "corpus" / "hi.txt")
    bpe.train(hindi_lines, base_tokenizer.vocab_size + 2000, "+marks", start_from=base_tokenizer).save(
        saved_path
    )
    bpe.export(saved_path, "huggingface", model_directory, force=True)
    exported_tokenizer = AutoTokenizer.from_pretrained(model_directory)
    assert exported_tokenizer.apply_chat_template(
        CHAT_MESSAGES, tokenize=False
    ) == original_tokenizer.apply_chat_template(CHAT_MESSAGES, tokenize=False)
    assert exported_tokenizer.model_max_length == 8192
    assert len(exported_tokenizer) == len(original_tokenizer) + 2000
    assert exported_tokenizer.special_tokens_map == original_tokenizer.special_tokens_map
    english_lines = list(open_corpus(shared_data / "ntrex" / "newstest2019-src.eng.txt"))
    assert exported_tokenizer(english_lines).input_ids == list(map(base_tokenizer.encode, english_lines))


@pytest.mark.parametrize("model_name", [GPT2, ROBERTA, "answerdotai/ModernBERT-base", "openai/whisper-tiny"])
def test_post_processor_and_max_length_persist_after_save_and_export(model_name, download_hub_file, tmp_path):
    download_hub_file(model_name)
    bpe.load(model_name).with_tokens(["<new>"]).save(tmp_path / "saved.json")
    for _ in range(2):  # The second export replaces the first.
        bpe.export(tmp_path / "saved.json", "huggingface", tmp_path / "out")
    original_tokenizer, exported_tokenizer = map(
        AutoTokenizer.from_pretrained, (model_name, tmp_path / "out")
    )
    assert exported_tokenizer("Hello world", "again") == original_tokenizer("Hello world", "again")
    assert exported_tokenizer.model_max_length == original_tokenizer.model_max_length
    assert exported_tokenizer.special_tokens_map == original_tokenizer.special_tokens_map


@pytest.mark.parametrize(
    ("model_name", "config"),
    [
        (GPT2, {"pad_token": "<pad>"}),
        (GPT2, {"image_token": "<image>", "add_bos_token": False}),
        (GPT2, {"extra_special_tokens": {"image_token": "<image>"}, "additional_special_tokens": ["<pad>"]}),
        (GPT2, {"additional_special_tokens": ["user"]}),
        (ROBERTA, {"mask_token": "<mask>"}),
        (ROBERTA, {"add_prefix_space": True}),
        (SMOLLM2, {"add_prefix_space": True}),
        ("answerdotai/ModernBERT-base", {"add_prefix_space": True}),
    ],
)
def test_changed_config_matches_transformers_after_export(model_name, config, copy_model):
    path = (model_directory := copy_model(model_name)) / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    original_tokenizer = AutoTokenizer.from_pretrained(model_directory)
    loaded_tokenizer = bpe.load(model_directory)
    text = "Hi<image><pad> users a12b"
    assert loaded_tokenizer.encode(text, allow_special=True) == original_tokenizer.encode(
        text, add_special_tokens=False
    )
    bpe.export(loaded_tokenizer.with_tokens(["<new>"]), "huggingface", model_directory, force=True)
    exported_tokenizer = AutoTokenizer.from_pretrained(model_directory)
    assert exported_tokenizer.encode(text) == original_tokenizer.encode(text)
    assert exported_tokenizer.special_tokens_map == original_tokenizer.special_tokens_map
    assert exported_tokenizer("Hi", return_offsets_mapping=True) == original_tokenizer(
        "Hi", return_offsets_mapping=True
    )


def test_new_pad_token_overrides_special_tokens_map(copy_model):
    model_directory = copy_model(SMOLLM2)
    bpe.export(
        bpe.load(model_directory).with_special_tokens({"pad": "<pad>"}),
        "huggingface",
        model_directory,
        force=True,
    )
    assert (
        AutoTokenizer.from_pretrained(model_directory).pad_token
        == bpe.load(model_directory).roles["pad"]
        == "<pad>"
    )


def test_special_tokens_map_overrides_config_without_token_list(copy_model, write_file):
    model_directory = copy_model(GPT2)
    write_file({"pad_token": "<|endoftext|>"}, "tokenizer_config.json")
    write_file({"pad_token": "<pad>"}, "special_tokens_map.json")
    assert (
        AutoTokenizer.from_pretrained(model_directory).pad_token
        == bpe.load(model_directory).roles["pad"]
        == "<pad>"
    )


def test_transformers_object_exports_special_tokens_without_last_truncation(copy_model, tmp_path_factory):
    auto_tokenizer = AutoTokenizer.from_pretrained(copy_model(SMOLLM2))
    output_directory = tmp_path_factory.mktemp("out")
    auto_tokenizer.add_special_tokens({"additional_special_tokens": ["<tool>"]})
    auto_tokenizer("Some words to cut", truncation=True, max_length=3)
    main_path, _ = bpe.export(auto_tokenizer, "huggingface", output_directory)
    assert (
        AutoTokenizer.from_pretrained(output_directory).all_special_tokens
        == auto_tokenizer.all_special_tokens
    )
    assert json.loads(main_path.read_text())["truncation"] is None


def test_transformers_object_exports_chat_template(copy_model, tmp_path_factory):
    assert bpe.load(copy_model(ROBERTA)).encode("Hello world") == [31414, 232]
    auto_tokenizer = AutoTokenizer.from_pretrained(copy_model(ROBERTA))
    output_directory = tmp_path_factory.mktemp("out")
    auto_tokenizer.chat_template = "{{ messages[0].content }}!"
    bpe.export(bpe.load(auto_tokenizer), "huggingface", output_directory)
    assert (
        AutoTokenizer.from_pretrained(output_directory).apply_chat_template(CHAT_MESSAGES, tokenize=False)
        == "Hi!"
    )


def test_chat_template_file_is_exported(copy_model, tmp_path_factory):
    model_directory, output_directory = copy_model(GPT2), tmp_path_factory.mktemp("out")
    (model_directory / "chat_template.jinja").write_text("{{ messages[0].content }}?")
    bpe.export(model_directory, "huggingface", output_directory)
    assert (
        AutoTokenizer.from_pretrained(output_directory).apply_chat_template(CHAT_MESSAGES, tokenize=False)
        == "Hi?"
    )


def test_conflicting_model_type_in_output_directory_is_rejected(trained_tokenizer, write_file, tmp_path):
    bpe.export(trained_tokenizer, "huggingface", tmp_path)
    write_file({"model_type": "qwen2"}, "config.json")
    with pytest.raises(bpe.FormatError, match=r"config\.json would change"):
        bpe.export(trained_tokenizer, "huggingface", tmp_path)


@pytest.mark.parametrize(
    ("config", "expected_ids"),
    [
        ({"pad_token": "<pad>"}, [5303, 50257]),
        ({"pad_token": "<pad>", "add_prefix_space": True}, [23105, 50257]),
        ({"added_tokens_decoder": {"50257": {"content": "<pad>", "special": True}}}, [5303, 50257]),
        ({"additional_special_tokens": ["<pad>"], "mask_token": "<m>"}, [5303, 50258]),
    ],
)
def test_config_only_tokens_match_transformers(config, expected_ids, copy_model):
    model_directory = copy_model(GPT2)
    (model_directory / "tokenizer_config.json").write_text(json.dumps(config))
    assert AutoTokenizer.from_pretrained(model_directory).encode("hi<pad>") == expected_ids
    assert bpe.load(model_directory).encode("hi<pad>", allow_special=True) == expected_ids


@pytest.mark.parametrize("edited_filename", ["tokenizer_config.json", "tokenizer.json"])
@pytest.mark.parametrize("flag", ["lstrip", "rstrip", "single_word", "special"])
def test_conflicting_token_flags_match_transformers(edited_filename, flag, tmp_path):
    tokenizer = bpe.train(["a cat"], 258).with_special_tokens({"eos": "<e>"}).with_special_tokens(["<s>"])
    bpe.export(tokenizer.with_tokens(["zat"]), "huggingface", tmp_path)
    content = json.loads((tmp_path / edited_filename).read_text())
    for token in content.get("added_tokens") or content["added_tokens_decoder"].values():
        token[flag] = not token[flag]
    (tmp_path / edited_filename).write_text(json.dumps(content))
    loaded_tokenizer, reference_tokenizer = bpe.load(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    text = "a <e> a <s> a zat a<e>a<s>azata"
    assert loaded_tokenizer.encode(text, allow_special=True) == reference_tokenizer.encode(text)
    assert loaded_tokenizer.encode(text) == reference_tokenizer.encode(text, split_special_tokens=True)


def test_extension_without_marks_suggests_marks(download_hub_file, caplog):
    gpt2_tokenizer = bpe.load(download_hub_file(GPT2))
    with caplog.at_level("INFO", "bpe"):
        bpe.train(open_corpus("sample:hi"), gpt2_tokenizer.vocab_size + 5000, start_from=gpt2_tokenizer)
    assert re.search("floor|lower bound", caplog.text)
    assert "+marks" in caplog.text


def export_and_load(source, output_directory, **options):
    bpe.export(source, "huggingface", output_directory / "export")
    return AutoTokenizer.from_pretrained(output_directory / "export", **options)


@pytest.mark.parametrize("pattern", [None, "+marks"])
def test_class_default_pad_token_is_exported(pattern, download_hub_file, tmp_path):
    download_hub_file("EleutherAI/pythia-70m")
    bpe.load("EleutherAI/pythia-70m", pattern).save(tmp_path / "saved.json")
    exported_tokenizer = export_and_load(tmp_path / "saved.json", tmp_path)
    assert exported_tokenizer(["Hello", "Hello world"], padding=True).input_ids == [[12092, 1], [12092, 1533]]


def test_unchanged_roberta_supports_add_prefix_space(download_hub_file, tmp_path):
    source_document = json.loads(download_hub_file(ROBERTA).read_bytes())
    exported_tokenizer = export_and_load(ROBERTA, tmp_path, add_prefix_space=True)
    assert exported_tokenizer(["the", "world"], is_split_into_words=True).input_ids == [0, 5, 232, 2]
    tokenizer_json = json.loads((tmp_path / "export/tokenizer.json").read_bytes())
    for key in ("pre_tokenizer", "decoder", "post_processor"):
        assert source_document[key].items() <= tokenizer_json[key].items()


@pytest.mark.parametrize(
    ("model_name", "roles", "expected_ids"),
    [
        (ROBERTA, {"bos": "<B>"}, [50265, 31414, 2, 2, 31414, 2]),
        (ROBERTA, {"eos": "<E>"}, [0, 31414, 50265, 50265, 31414, 50265]),
        (ROBERTA, {"pad": "<P>"}, [0, 31414, 2, 2, 31414, 2]),
        ("answerdotai/ModernBERT-base", {"sep": "<S>"}, [50281, 12092, 50368, 12092, 50368]),
    ],
)
def test_post_processor_adds_reassigned_role_token(
    model_name, roles, expected_ids, download_hub_file, tmp_path
):
    download_hub_file(model_name)
    tokenizer = bpe.load(model_name).with_special_tokens(roles)
    assert export_and_load(tokenizer, tmp_path).encode("Hello", "Hello") == expected_ids
    assert tokenizer.to_huggingface().encode("Hello", "Hello").ids == expected_ids


@pytest.mark.parametrize(("role", "expected_ids"), [("bos", [901, 64, 900]), ("eos", [900, 64, 901])])
def test_shared_bos_and_eos_token_is_reassigned_by_position(
    role, expected_ids, tokenizer_json, write_file, tmp_path
):
    source_tokenizer = tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))
    source_tokenizer.add_special_tokens(["<e>"])
    template = processors.TemplateProcessing(single="<e> $A <e>", special_tokens=[("<e>", 900)])
    source_tokenizer.post_processor = processors.Sequence([processors.ByteLevel(), template])
    write_file(source_tokenizer.to_str().encode())
    write_file({"bos_token": "<e>", "eos_token": "<e>"}, "tokenizer_config.json")
    assert (
        export_and_load(bpe.load(tmp_path).with_special_tokens({role: "<new>"}), tmp_path).encode("a")
        == expected_ids
    )


def test_inverse_decoder_is_exported_until_normalizer_changes(tokenizer_json, write_file, tmp_path):
    source_tokenizer = tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))
    source_tokenizer.normalizer = tokenizers.normalizers.Replace(" ", "_")
    source_tokenizer.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Replace("_", " ")])
    path = write_file(source_tokenizer.to_str().encode())
    exported_tokenizer = export_and_load(path, tmp_path)
    assert exported_tokenizer.decode(exported_tokenizer.encode("Hello World")) == "Hello World"
    modified_tokenizer = bpe.load(path).replaced(normalizer=None).to_huggingface()
    assert modified_tokenizer.decode(modified_tokenizer.encode("Hello_World").ids) == "Hello_World"


@pytest.mark.parametrize("injected_bug", ["post_processor", "decoder", "chat_template", "pad", "stages"])
def test_export_is_verified_against_source(injected_bug, tokenizer_json, write_file, tmp_path, monkeypatch):
    source_tokenizer = tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))
    source_tokenizer.add_special_tokens(["<s>"])
    source_tokenizer.normalizer = tokenizers.normalizers.Replace(" ", "_")
    source_tokenizer.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Replace("_", " ")])
    source_tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A", special_tokens=[("<s>", 900)]
    )
    write_file(source_tokenizer.to_str().encode())
    write_file({"pad_token": "<s>", "chat_template": "Hi"}, "tokenizer_config.json")
    arguments = model_settings.read_model(tokenizer_sources.open_source(tmp_path, has_pattern=False).content)
    settings = arguments["settings"]
    for mapping in (settings, settings["source"], settings["config"], arguments["roles"]):
        mapping.pop(injected_bug, None)
    settings["source"]["config"].pop(f"{injected_bug}_token", None)
    if injected_bug == "stages":
        arguments["pattern"] = "none"
    monkeypatch.setattr(model_settings, "read_model", lambda _: arguments)
    with pytest.raises(ExportMismatchError):
        export_and_load(tmp_path, tmp_path)


def test_stale_chat_template_in_output_directory_is_rejected(trained_tokenizer, write_file, tmp_path):
    write_file(b"Another model's template", "chat_template.jinja")
    with pytest.raises(bpe.FormatError, match=r"chat_template\.jinja would change"):
        bpe.export(trained_tokenizer, "huggingface", tmp_path, force=True)


def test_stale_token_files_in_output_directory_have_no_effect(trained_tokenizer, write_file, tmp_path):
    write_file({"<old>": 700}, "added_tokens.json")
    write_file({"pad_token": "<old>", "additional_special_tokens": ["<older>"]}, "special_tokens_map.json")
    bpe.export(trained_tokenizer, "huggingface", tmp_path)
    assert bpe.load(tmp_path) == trained_tokenizer
    assert len(AutoTokenizer.from_pretrained(tmp_path)) == len(trained_tokenizer)


def test_padding_of_bare_tokenizer_json_is_exported(tokenizer_json, write_file, tmp_path):
    source_tokenizer = tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))
    source_tokenizer.add_special_tokens(["<pad>"])
    source_tokenizer.enable_padding(direction="left", pad_id=900, pad_token="<pad>")
    exported_tokenizer = export_and_load(write_file(source_tokenizer.to_str().encode()), tmp_path)
    assert exported_tokenizer(["a", "a\0"], padding=True).input_ids == [[900, 64], [64, 188]]


def test_split_special_tokens_setting_is_exported(tokenizer_json, write_file, tmp_path):
    write_file(tokenizer_json)
    write_file({"eos_token": "<e>", "split_special_tokens": True}, "tokenizer_config.json")
    assert export_and_load(tmp_path, tmp_path).encode("<e>") == bpe.load(tmp_path).encode("<e>") != [900]


def test_removed_role_is_not_restored_by_class(download_hub_file, tmp_path):
    tokenizer = bpe.load(download_hub_file(GPT2)).replaced(roles={"eos": "<|endoftext|>"})
    assert export_and_load(tokenizer, tmp_path).special_tokens_map == {"eos_token": "<|endoftext|>"}


def test_post_processor_of_removed_token_is_rejected(download_hub_file, tmp_path):
    with pytest.raises(bpe.FormatError, match="post-processor"):
        export_and_load(bpe.load(download_hub_file(ROBERTA)).replaced(added=(), roles={}), tmp_path)


def test_prefix_space_with_new_pattern_keeps_offsets(copy_model, tmp_path):
    auto_tokenizer = AutoTokenizer.from_pretrained(copy_model(ROBERTA), add_prefix_space=True)
    exported_tokenizer = export_and_load(bpe.load(auto_tokenizer, "+marks"), tmp_path)
    assert exported_tokenizer("Hi a", return_offsets_mapping=True) == auto_tokenizer(
        "Hi a", return_offsets_mapping=True
    )


def test_transformers_object_exports_modified_attributes(copy_model, tmp_path):
    auto_tokenizer = AutoTokenizer.from_pretrained(copy_model(GPT2))
    auto_tokenizer.padding_side = "left"
    auto_tokenizer.truncation_side = "left"
    auto_tokenizer.model_max_length = 3
    auto_tokenizer.pad_token, auto_tokenizer.add_bos_token = auto_tokenizer.eos_token, True
    texts, options = ["a", "a b c d"], {"padding": True, "truncation": True}
    assert export_and_load(auto_tokenizer, tmp_path)(texts, **options) == auto_tokenizer(texts, **options)


@pytest.mark.parametrize(
    ("settings", "indent", "is_replaced"),
    [({}, 1, True), ({"chat_template": "Hi"}, 1, False), ({}, 2, False)],
)
def test_export_without_checksum_is_replaced_if_no_setting_is_lost(
    settings, indent, is_replaced, trained_tokenizer, write_file, tmp_path
):
    """An export of an earlier release has no checksum, and is recognized by its formatting."""
    config = {"clean_up_tokenization_spaces": False, **settings, "tokenizer_class": "PreTrainedTokenizerFast"}
    config_text = json.dumps(config | {"added_tokens_decoder": {}}, indent=indent) + "\n"
    write_file(config_text.encode(), "tokenizer_config.json")
    write_file(json.loads(trained_tokenizer.truncated(300).to_huggingface().to_str()))
    with nullcontext() if is_replaced else pytest.raises(bpe.FormatError, match="--force"):
        bpe.export(trained_tokenizer, "huggingface", tmp_path)
    assert len(bpe.load(tmp_path)) == (700 if is_replaced else 300)
