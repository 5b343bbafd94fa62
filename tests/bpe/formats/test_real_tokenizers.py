"""Compare pretrained tokenizers in bpelab with the same tokenizers in their original libraries."""

import shutil
import subprocess
import sys
from functools import cache

import pytest
import tiktoken
import tokenizers

import bpe
from probes.checks.random_text import generate_random_texts
from tests.support import ROOT

GPT2, SMOLLM2 = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
ROBERTA, WHISPER = "FacebookAI/roberta-base", "openai/whisper-tiny"
MODERNBERT = "answerdotai/ModernBERT-base"


@pytest.fixture(scope="module")
def load_tokenizer(download_hub_file):
    @cache
    def load_cached_tokenizer(model_name):
        download_hub_file(model_name)  # Skips the test if the model is unavailable.
        return bpe.load(model_name)

    return load_cached_tokenizer


@pytest.mark.parametrize("encoding_name", ["cl100k_base", "o200k_base", "p50k_base"])
def test_tiktoken_encoding_matches_library(
    encoding_name, tiktoken_cache, corpus_lines, edge_case_texts, assert_same_ids
):
    tokenizer, encoding = bpe.load(encoding_name), tiktoken.get_encoding(encoding_name)
    special_texts = generate_random_texts(500, 2, sorted(encoding.special_tokens_set))
    assert_same_ids(tokenizer, encoding, [*corpus_lines, *edge_case_texts, *special_texts])
    assert tokenizer.id_limit == encoding.n_vocab
    assert tokenizer.encode("<|endoftext|>") == encoding.encode_ordinary("<|endoftext|>")
    assert bpe.find_pattern_name(tokenizer.pattern) in ("gpt2", "cl100k", "o200k")


@pytest.mark.parametrize("model_name", [GPT2, SMOLLM2, ROBERTA, WHISPER, MODERNBERT, "EleutherAI/pythia-70m"])
def test_hub_model_matches_library(
    model_name, load_tokenizer, download_hub_file, corpus_lines, edge_case_texts, assert_same_ids
):
    tokenizer = load_tokenizer(model_name)
    reference_tokenizer = tokenizers.Tokenizer.from_file(str(download_hub_file(model_name)))
    reference_tokenizer.no_truncation()
    reference_tokenizer.no_padding()
    random_texts = generate_random_texts(2000, 2, [token.text for token in tokenizer.added_tokens])
    texts = [*corpus_lines, *edge_case_texts, *random_texts]
    missing_bytes = set(tokenizer.vocabulary.missing_bytes)
    encodable_texts = [text for text in texts if missing_bytes.isdisjoint(text.encode())]
    assert_same_ids(tokenizer, reference_tokenizer, encodable_texts)
    assert len(tokenizer) == reference_tokenizer.get_vocab_size()
    assert all(map(bpe.automaton_of, tokenizer.stages))


def test_gpt2_ids_match_llama_cpp_test_vectors(load_tokenizer, shared_data):
    input_bytes = (shared_data / "llama-cpp/ggml-vocab-gpt-2.gguf.inp").read_bytes()
    texts = input_bytes.decode().split("\n__ggml_vocab_test__\n")[:-1]
    id_lines = (shared_data / "llama-cpp/ggml-vocab-gpt-2.gguf.out").read_text().splitlines()
    assert len(texts) == 46
    expected_ids = [list(map(int, line.split())) for line in id_lines]
    assert list(map(load_tokenizer(GPT2).encode, texts)) == expected_ids


def test_vocab_size_excludes_added_tokens(load_tokenizer):
    assert (load_tokenizer(GPT2).vocab_size, len(load_tokenizer(GPT2))) == (50_256, 50_257)
    assert load_tokenizer(GPT2).roles["eos"] == "<|endoftext|>"


@pytest.mark.parametrize("model_name", [GPT2, ROBERTA])
def test_vocab_and_merges_files_match_tokenizer_json(model_name, load_tokenizer, download_hub_file, tmp_path):
    for filename in ("vocab.json", "merges.txt"):
        shutil.copyfile(download_hub_file(model_name, filename), tmp_path / filename)
    tokenizer = bpe.load(tmp_path)
    assert tokenizer.vocabulary == load_tokenizer(model_name).vocabulary
    assert tokenizer.vocab == load_tokenizer(model_name).vocab
    assert sum(left.startswith(b"#") for left, _ in tokenizer.merges) == 8


def test_roberta_ids_differ_from_ranks(load_tokenizer):
    assert load_tokenizer(ROBERTA).encode('()"') == [43048, 113]
    with pytest.raises(bpe.FormatError, match="merges in id order"):
        load_tokenizer(ROBERTA).replaced(added=(), roles={}).to_tiktoken()


def test_encode_rejects_byte_missing_from_vocabulary(load_tokenizer):
    assert len(load_tokenizer(SMOLLM2).vocabulary.missing_bytes) == 21
    with pytest.raises(bpe.TextError, match="0x04"):
        load_tokenizer(SMOLLM2).encode(".\x04.")


def test_smollm2_keeps_digits_stage(load_tokenizer):
    assert load_tokenizer(SMOLLM2).encode("a  12") == [81, 256, 33, 34]
    assert load_tokenizer(SMOLLM2).roles["eos"] == "<|im_end|>"


def test_id_gaps_empty_token_and_whitespace_tokens_are_supported(load_tokenizer, tiktoken_cache):
    with pytest.raises(bpe.VocabularyError, match=r"100,?256"):
        bpe.load("cl100k_base").decode([100256])
    assert b"" in load_tokenizer(WHISPER).vocab
    assert load_tokenizer(MODERNBERT).tokens("a" + " " * 5) == [b"a", b" " * 5]


def test_pretrained_added_tokens_match_according_to_flags(load_tokenizer):
    assert load_tokenizer(ROBERTA).tokens("a  <mask>", allow_special=True) == [b"a", b"<mask>"]
    assert load_tokenizer(WHISPER).tokens("<|0.00|>") == [b"<|0.00|>"]
    assert load_tokenizer(ROBERTA).alters_text and load_tokenizer(MODERNBERT).alters_text
    assert not load_tokenizer(GPT2).alters_text


def test_cl100k_export_loads_in_transformers(tiktoken_cache, tmp_path):
    from transformers import AutoTokenizer

    bpe.export("cl100k_base", "huggingface", tmp_path)
    reference_tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert reference_tokenizer.encode("2024") == [2366, 19]
    assert reference_tokenizer.encode("<|endoftext|><|endofprompt|>") == [100257, 100276]
    loaded_tokenizer = bpe.load(tmp_path)
    assert bpe.find_pattern_name(loaded_tokenizer.pattern) == "cl100k"
    assert loaded_tokenizer.vocab == bpe.load("cl100k_base").vocab


def test_gpt2_export_matches_tiktoken(load_tokenizer, edge_case_texts, assert_same_ids):
    assert_same_ids(load_tokenizer(GPT2), load_tokenizer(GPT2).to_tiktoken(), edge_case_texts)


@pytest.mark.parametrize("model_name", [SMOLLM2, ROBERTA, MODERNBERT])
def test_huggingface_round_trip_is_identity(model_name, load_tokenizer):
    tokenizer = load_tokenizer(model_name)
    assert bpe.from_huggingface(tokenizer.to_huggingface()) == tokenizer.replaced(roles={})


def test_wordpiece_tokenizer_is_rejected(download_hub_file):
    with pytest.raises(bpe.FormatError, match="WordPiece"):
        bpe.load(download_hub_file("google-bert/bert-base-uncased"))


@pytest.mark.parametrize(
    ("model_name", "encoding_name"), [("gpt-4o", "o200k_base"), ("gpt-4", "cl100k_base")]
)
def test_openai_model_name_loads_encoding(model_name, encoding_name, tiktoken_cache):
    text = "It's 2024. हिन्दी"
    assert bpe.load(model_name).encode(text) == tiktoken.get_encoding(encoding_name).encode(text)


def test_models_with_tokenizer_json_load_without_transformers(download_hub_file):
    model_names = [GPT2, SMOLLM2, ROBERTA, WHISPER, MODERNBERT]
    for model_name in model_names:
        download_hub_file(model_name)
    code = "import bpe, sys; list(map(bpe.load, sys.argv[1:])); print('transformers' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, *model_names], cwd=ROOT).strip() == b"False"
