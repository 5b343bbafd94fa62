"""Test loading each source format from valid files, files with a BOM or CRLF, and corrupt files."""

import base64
import codecs
import json
import os
import subprocess
import sys

import pytest
import tiktoken
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe.formats.tokenizer_sources import list_source_files
from tests.support import ROOT

BYTE_RANKS = {bytes([byte]): byte for byte in range(256)}
JSON_FILES = ["native.json", "huggingface/tokenizer.json", "ranks.tiktoken.json", "vocab_merges/vocab.json"]
SOURCE_FILES = [*JSON_FILES, "ranks.tiktoken", "vocab_merges/merges.txt"]


def format_ranks(ranks):
    return b"".join(base64.b64encode(token) + b" %d\n" % rank for token, rank in ranks.items())


def build_encoding(pattern, ranks=BYTE_RANKS):
    return tiktoken.Encoding("test", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


@pytest.fixture(scope="module")
def tokenizer(sample_lines):
    return bpe.train(sample_lines, 290, "gpt2").with_special_tokens({"eos": "<|end|>"})


@pytest.fixture(scope="module")
def source_directory(tokenizer, tmp_path_factory):
    """Return a directory that contains `tokenizer` in every supported format."""
    directory = tmp_path_factory.mktemp("sources")
    tokenizer.save(directory / "native.json")
    bpe.export(tokenizer, "tiktoken", directory / "ranks.tiktoken")
    for subdirectory in ("huggingface", "vocab_merges"):
        (directory / subdirectory).mkdir()
    tokenizer.to_huggingface().save(str(directory / "huggingface/tokenizer.json"))
    tokenizer.to_huggingface().model.save(str(directory / "vocab_merges"))
    bpe.export(tokenizer, "huggingface", directory / "export")
    return directory


def load_modified_file(path, modify_content):
    original_content = path.read_bytes()
    path.write_bytes(modify_content(original_content))
    try:
        return bpe.load(path)
    finally:
        path.write_bytes(original_content)


@pytest.mark.parametrize("source_name", [*SOURCE_FILES, ".", "huggingface", "vocab_merges"])
def test_all_formats_give_same_ids(source_name, source_directory, tokenizer, edge_case_texts):
    text = "".join(edge_case_texts[:200]) + "<|end|>"
    expected_ids = tokenizer.encode(text, allow_special=True)
    assert bpe.load(source_directory / source_name).encode(text, allow_special=True) == expected_ids


@pytest.mark.parametrize("source_name", SOURCE_FILES)
def test_bom_crlf_and_blank_lines_are_ignored(source_name, source_directory):
    def add_bom_and_crlf(content):
        return codecs.BOM_UTF8 + b"\r\n" + content.replace(b"\n", b"\r\n \r\n")

    path = source_directory / source_name
    assert load_modified_file(path, add_bom_and_crlf) == bpe.load(path)


@pytest.mark.parametrize("source_name", SOURCE_FILES)
@pytest.mark.parametrize("kept_fraction", [0, 0.3, 0.9])
def test_truncated_file_is_rejected(source_name, kept_fraction, source_directory):
    def truncate_at_line_end(content):
        prefix = content[: int(len(content) * kept_fraction)]
        return prefix[: prefix.rfind(b"\n") + 1] or prefix

    with pytest.raises(bpe.FormatError, match=source_name):
        load_modified_file(source_directory / source_name, truncate_at_line_end)


def assert_loads_or_raises_format_error(path, modify_content):
    try:
        tokenizer = load_modified_file(path, modify_content)
    except bpe.FormatError as error:
        assert str(path.parent) in str(error) and "\n" not in str(error)
    else:
        if not tokenizer.vocabulary.missing_bytes and not tokenizer.alters_text:
            assert tokenizer.decode(tokenizer.encode("the हिन्दी 12")) == "the हिन्दी 12"


@settings(max_examples=300)
@given(source_name=st.sampled_from(SOURCE_FILES), rng=st.randoms(), inserted_bytes=st.binary(max_size=3))
def test_mutated_bytes_load_or_raise_format_error(source_name, rng, inserted_bytes, source_directory):
    def mutate_content(content):
        position = rng.randrange(len(content))
        return content[:position] + inserted_bytes + content[position + rng.randint(0, 20) :]

    assert_loads_or_raises_format_error(source_directory / source_name, mutate_content)


@settings(max_examples=400)
@given(
    source_name=st.sampled_from(JSON_FILES),
    rng=st.randoms(),
    new_value=st.sampled_from(
        [None, True, -1, 2**70, 1.5, "", "a\nb", "\ud800", [], [[]], [1, 2], {}, {"type": 1}]
    ),
)
def test_mutated_json_loads_or_raises_format_error(source_name, rng, new_value, source_directory):
    def mutate_content(content):
        document = container = json.loads(content)
        while True:
            key = rng.choice(list(container) if isinstance(container, dict) else range(len(container)))
            if not (isinstance(container[key], dict | list) and container[key] and rng.random() < 0.8):
                container[key] = new_value
                return json.dumps(document).encode()
            container = container[key]

    assert_loads_or_raises_format_error(source_directory / source_name, mutate_content)


@pytest.mark.parametrize("content", [b"", b"[1]", b"{}", b"hello", b"\xff\xfe\x00", b'{"a":' + b"[" * 10**5])
def test_non_tokenizer_file_is_rejected(content, write_file):
    with pytest.raises(bpe.FormatError, match=r"other\.json"):
        bpe.load(write_file(content, "other.json"))


def test_oversized_file_is_rejected(write_file):
    path = write_file(b"")
    os.truncate(path, bpe.limits.MAX_TOKENIZER_FILE_BYTES + 1)
    with pytest.raises(bpe.FormatError, match="limit"):
        bpe.load(path)


def test_rank_file_requires_pattern(write_file):
    path = write_file(format_ranks(BYTE_RANKS | {b"aba": 256, b"ab": 257}) + b"= 258\n", "ranks.tiktoken")
    with pytest.raises(bpe.FormatError, match=r"no pattern.*ranks\.tiktoken:PATTERN"):
        bpe.load(path)
    with pytest.raises(bpe.PatternError, match="cl100k"):
        bpe.load(path, "cl100")
    assert bpe.load(path, "gpt2").encode("abab") == [256, 98]  # The leftmost lowest-rank pair merges first.
    assert bpe.load(f"{path}:gpt2") == bpe.load(path, "gpt2")
    assert path in list_source_files(f"{path}:gpt2")
    long_source = f"{path}:{'|'.join([bpe.PATTERNS['gpt2']] * 5)}"  # Longer than the maximum file name.
    assert bpe.load(long_source).encode("abab") == [256, 98] and path in list_source_files(long_source)


def test_pattern_argument_overrides_source_pattern(source_directory, tokenizer):
    paths = [source_directory / "native.json", source_directory / "huggingface"]
    for source in (tokenizer, *paths, tokenizer.to_tiktoken()):
        assert bpe.find_pattern_name(bpe.load(source, "o200k").pattern) == "o200k"


def test_load_accepts_library_tokenizer_objects(tokenizer, huggingface_json):
    assert bpe.load(tokenizer) is tokenizer
    assert bpe.from_tiktoken(tokenizer.to_tiktoken()).vocab == tokenizer.vocab
    assert bpe.load(tokenizers.Tokenizer.from_str(huggingface_json)).vocab_size == 900
    for load_function in (bpe.load, bpe.from_tiktoken, bpe.from_huggingface):
        with pytest.raises(bpe.FormatError, match="int"):
            load_function(3)


def test_tiktoken_pattern_semantics_are_preserved():
    encoding = build_encoding(r"a+$|[\s\S]", BYTE_RANKS | {b"aa": 256})
    assert bpe.load(encoding).encode("aa\n") == encoding.encode("aa\n") == [97, 97, 10]
    with pytest.raises(bpe.FormatError, match="pattern is not supported"):
        bpe.load(build_encoding(r"[[:alpha:]]+|[\s\S]"))


def test_text_unmatched_by_tiktoken_pattern_is_kept():
    assert bpe.load(build_encoding(r"\S+")).encode("a b") == [97, 32, 98]


@pytest.mark.parametrize(
    "source_name",
    ["", "native.jsn", "native", "gpt-4-a.json", "a/b.json", "./a/b", "huggingface/tokenizer.json/c", "~a/b"],
)
def test_mistyped_path_is_not_downloaded(source_name, source_directory, monkeypatch):
    monkeypatch.chdir(source_directory)
    monkeypatch.setattr("bpe.formats.huggingface.hub.download_model", pytest.fail)
    with pytest.raises(FileNotFoundError, match="No such file"):
        bpe.load(source_name)


def test_mistyped_encoding_name_suggests_closest_name():
    with pytest.raises(FileNotFoundError, match="cl100k_base"):
        bpe.load("cl100k")


@pytest.mark.parametrize(
    "source_name", ["native.json", "ranks.tiktoken", "vocab_merges", "huggingface", "export"]
)
def test_loading_file_does_not_import_unneeded_libraries(source_name, source_directory):
    unneeded_modules = {"tiktoken", "transformers", "huggingface_hub"}
    if source_name in ("native.json", "ranks.tiktoken"):  # Only Hugging Face formats need tokenizers.
        unneeded_modules.add("tokenizers")
    code = f"import bpe, sys; bpe.load(sys.argv[1]); print({unneeded_modules} & set(sys.modules))"
    stdout = subprocess.check_output([sys.executable, "-c", code, source_directory / source_name], cwd=ROOT)
    assert stdout.strip() == b"set()"


@pytest.mark.parametrize("source_name", SOURCE_FILES)
@pytest.mark.parametrize("error_type", [AttributeError, IndexError, KeyError, TypeError])
def test_internal_error_is_not_reported_as_malformed_file(
    source_name, error_type, source_directory, monkeypatch
):
    def raise_internal_error(*_):
        raise error_type("injected")

    monkeypatch.setattr("bpe.vocabulary.validate_ids", raise_internal_error)
    with pytest.raises(error_type, match="injected"):
        bpe.load(source_directory / source_name)
