"""Comparisons with libraries that need a separate environment, which `make peers` creates."""

import json
import subprocess
from pathlib import Path

import pytest

import bpe
from tests.support import ROOT, skip_or_fail

PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"


@pytest.fixture
def run_in_peer_environment(edge_case_texts, sample_lines):
    """Return a function that runs `code` in PEER_PYTHON. `code` must define `encode` and `path`."""
    if not PEER_PYTHON.exists():
        skip_or_fail("needs the peer libraries: run `make peers`")

    def run_code(code):
        """Return the `path` that `code` defines, the test texts, and each text's ids from `encode`."""
        texts = [*edge_case_texts, *sample_lines]
        code += "\nimport json, sys; print(json.dumps([str(path), [*map(encode, json.load(sys.stdin))]]))"
        stdout = subprocess.check_output([PEER_PYTHON, "-c", code], input=json.dumps(texts).encode())
        path, ids = json.loads(stdout)
        return path, texts, ids

    return run_code


@pytest.mark.parametrize("pattern_name", ["llama3", "llama4"])
def test_llama_rank_file_matches_llama_models(pattern_name, run_in_peer_environment):
    path, texts, expected_ids = run_in_peer_environment(f"""
from pathlib import Path
from llama_models.{pattern_name} import tokenizer
path = Path(tokenizer.__file__).with_name("tokenizer.model")
encode = tokenizer.Tokenizer(path).model.encode_ordinary
""")
    assert list(map(bpe.load(f"{path}:{pattern_name}").encode, texts)) == expected_ids


def test_qwen_pattern_matches_transformers():
    from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

    assert bpe.PATTERNS["qwen"] == PRETOKENIZE_REGEX


def test_tekken_file_matches_mistral_common(run_in_peer_environment):
    path, texts, expected_ids = run_in_peer_environment("""
from pathlib import Path
import mistral_common
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
path = Path(mistral_common.__file__).with_name("data") / "tekken_240911.json"
tekkenizer = Tekkenizer.from_file(path)
extra_values = [tekkenizer.get_special_token("[TOOL_CONTENT]"), tekkenizer.n_words]
encode = lambda text: tekkenizer.encode(text, bos=True, eos=True) + extra_values
""")
    tokenizer = bpe.load(path)
    extra_values = [tokenizer.token_to_id("[TOOL_CONTENT]"), len(tokenizer)]
    assert [tokenizer.encode_padded([text])[0][0].tolist() + extra_values for text in texts] == expected_ids


@pytest.mark.parametrize("source_name", ["local", "prefix_space", "cl100k_base", "FacebookAI/roberta-base"])
def test_export_has_same_ids_in_tokenizers_v1(
    source_name, sample_lines, run_in_peer_environment, tiktoken_cache, tmp_path
):
    nfc_tokenizer = bpe.train(sample_lines, 2000, [r"\d", "o200k+marks+joiners"], normalizer="NFC")
    local_tokenizers = {"local": nfc_tokenizer, "prefix_space": nfc_tokenizer.replaced(prefix_space=0)}
    tokenizer = bpe.load(local_tokenizers.get(source_name, source_name)).with_tokens(["<new>"])
    main_path, _ = bpe.export(tokenizer, "huggingface", tmp_path)
    _, texts, expected_ids = run_in_peer_environment(f"""
import tokenizers
assert tokenizers.__version__.startswith("1.")
path = {str(main_path)!r}
compiled_tokenizer = tokenizers.Tokenizer.from_file(path).compile()
encode = lambda text: list(compiled_tokenizer.encode(text, add_special_tokens=False).ids)
""")
    assert [tokenizer.encode(text, allow_special=True) for text in texts] == expected_ids


@pytest.mark.parametrize(
    ("model_name", "edit_code"),
    [
        ("FacebookAI/roberta-base", "pass"),
        (
            "FacebookAI/roberta-base",
            "tokenizer.piece_normalizer = tokenizers.piece_normalizers.PrefixSpace()",
        ),
        ("answerdotai/ModernBERT-base", "tokenizer.pre_tokenizer = None"),
        ("answerdotai/ModernBERT-base", "tokenizer.normalizer = normalizers.Replace(Regex('a+'), 'b')"),
        ("openai-community/gpt2", r"tokenizer.pre_tokenizer = Split(Regex(r'\p{N}{1,3}+|\S+$'))"),
        (
            "openai-community/gpt2",
            "tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Digits(); "
            "tokenizer.piece_normalizer = tokenizers.piece_normalizers.Metaspace(' ')",
        ),
    ],
)
def test_file_saved_by_tokenizers_v1_loads_with_same_ids(
    model_name, edit_code, download_hub_file, run_in_peer_environment, tmp_path
):
    path, texts, expected_ids = run_in_peer_environment(f"""
import tokenizers
from tokenizers import Regex, normalizers
from tokenizers.pre_tokenizers import Split
tokenizer = tokenizers.Tokenizer.from_file({str(download_hub_file(model_name))!r})
{edit_code}
path = {str(tmp_path / "tokenizer.json")!r}
tokenizer.save(path)
compiled_tokenizer = tokenizer.compile()
encode = lambda text: [
    list(compiled_tokenizer.encode(text, add_special_tokens=flag).ids) for flag in (False, True)
]
""")
    assert json.loads(Path(path).read_bytes())["version"] == "2.0"
    tokenizer = bpe.load(path)
    exported_tokenizer = tokenizer.to_huggingface()
    for text, (plain_ids, processed_ids) in zip(texts, expected_ids, strict=True):
        if set(text.encode()).isdisjoint(tokenizer.vocabulary.missing_bytes):
            assert tokenizer.encode(text, allow_special=True) == plain_ids, text
            assert exported_tokenizer.encode(text).ids == processed_ids, text
    with pytest.raises(bpe.FormatError, match=r"needs tokenizers 1\.0"):
        bpe.load_with_original(path)
