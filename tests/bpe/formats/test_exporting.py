"""Test that an export gives bpelab's ids in the target library, or raises FormatError."""

import json

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken.load import load_tiktoken_bpe

import bpe
from bpe.formats.export_check import ExportMismatchError

BYTE_RANKS = {bytes([byte]): byte for byte in range(256)}
WORDS = st.text("abc", min_size=1, max_size=12)


@pytest.mark.parametrize("pattern", bpe.PATTERN_NAMES)
def test_trained_tokenizer_matches_both_libraries(pattern, corpus_lines, edge_case_texts, assert_same_ids):
    training_texts = corpus_lines[:: 1 + len(corpus_lines) // 600] + edge_case_texts[:300]
    tokenizer = bpe.train(training_texts, 3000, pattern).with_special_tokens({"eos": "<|end|>"})
    for exported_tokenizer in (tokenizer.to_tiktoken(), tokenizer.to_huggingface()):
        assert_same_ids(tokenizer, exported_tokenizer, [*corpus_lines, *edge_case_texts, "a <|end|> b"])


@settings(max_examples=40)
@given(
    tokens=st.lists(st.text("abc", min_size=2, max_size=5), unique=True, max_size=25), texts=st.lists(WORDS)
)
def test_random_ranks_match_tiktoken(tokens, texts, assert_same_ids):
    """Compare ids on random ranks, which include unreachable tokens and tokens ranked before substrings."""
    ranks = BYTE_RANKS | {token.encode(): 300 + rank for rank, token in enumerate(tokens)}
    encoding = tiktoken.Encoding("test", pat_str=r"[\s\S]+", mergeable_ranks=ranks, special_tokens={})
    tokenizer = bpe.from_tiktoken(encoding)
    for library_tokenizer in (encoding, tokenizer.to_huggingface(), tokenizer.to_tiktoken()):
        assert_same_ids(tokenizer, library_tokenizer, texts + tokens)


@settings(max_examples=60)
@given(rng=st.randoms(), uses_whole_chunks=st.booleans(), texts=st.lists(WORDS, min_size=30))
def test_random_merges_match_tiktoken_or_are_rejected(rng, uses_whole_chunks, texts, assert_same_ids):
    ids, merges, tokens = dict(BYTE_RANKS), [], [b"a", b"b", b"c"]
    for _ in range(rng.randint(1, 6)):
        merges.append((rng.choice(tokens), rng.choice(tokens)))
        tokens.append(b"".join(merges[-1]))
        ids.setdefault(tokens[-1], len(ids))
    vocabulary = bpe.Vocabulary(ids, list(dict.fromkeys(merges)), whole_chunks=uses_whole_chunks)
    tokenizer = bpe.Tokenizer(vocabulary, "none")
    try:
        encoding = tokenizer.to_tiktoken()
    except bpe.FormatError as error:
        assert "cannot be exported" in str(error)  # From `find_rank_error`, not from `check_exported_ids`.
    else:
        assert_same_ids(tokenizer, encoding, texts + [token.decode() for token in tokens])


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"pattern": r"\S+"}, "would lose ' ' in ' '"),
        ({"pattern": [r"\d", "gpt2"]}, "2 stages"),
        ({"pattern": r"[[:alpha:]]+|[\s\S]"}, "cannot be exported to tiktoken"),
        ({"normalizer": "NFC"}, "normalizer"),
        ({"prefix_space": 0}, "prefix space"),
        ({"added": [bpe.AddedToken("<a>", 900)]}, "not special"),
        ({"added": [bpe.AddedToken("<a>", 900, True, lstrip=True)]}, "lstrip"),
        ({"added": [bpe.AddedToken("<a", 900, True), bpe.AddedToken("<a>", 901, True)]}, "starts with"),
        ({"vocabulary": bpe.Vocabulary({b"a": 0}, [])}, "256 bytes"),
        ({"vocabulary": bpe.Vocabulary(BYTE_RANKS | {b"ab": 256}, [])}, "No merge sequence"),
    ],
)
def test_unsupported_tiktoken_export_is_rejected(overrides, expected_message, trained_tokenizer):
    with pytest.raises(bpe.FormatError, match=expected_message):
        trained_tokenizer.replaced(**overrides).to_tiktoken()


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"pattern": r"\w+"}, "pattern cannot be exported"),
        ({"added": [bpe.AddedToken("Ġ", 900)]}, "conflicts"),
    ],
)
def test_unsupported_huggingface_export_is_rejected(overrides, expected_message, trained_tokenizer):
    with pytest.raises(bpe.FormatError, match=expected_message):
        trained_tokenizer.replaced(**overrides).to_huggingface()


@pytest.mark.parametrize("stage_index", [0, 1, 2])
@pytest.mark.parametrize("last_stage", ["gpt2", "gpt2+marks", "none"])
def test_huggingface_export_supports_prefix_space_at_any_stage(
    stage_index, last_stage, trained_tokenizer, edge_case_texts, assert_same_ids
):
    stages = [r"\d", ",", last_stage]
    tokenizer = trained_tokenizer.replaced(pattern=stages, prefix_space=stage_index).with_tokens(["<a>"])
    exported_tokenizer = tokenizer.to_huggingface()
    assert_same_ids(tokenizer, exported_tokenizer, [*edge_case_texts, "a<a>b <a> c", ""])
    assert_same_ids(bpe.load(exported_tokenizer), exported_tokenizer, edge_case_texts)


def test_huggingface_export_keeps_unmatched_text_and_stages(
    trained_tokenizer, edge_case_texts, assert_same_ids
):
    tokenizer = trained_tokenizer.with_pattern([r"\d{1,2}+", r"[\xe0-\xff\U0001F600]|\p{L}+"])
    assert_same_ids(tokenizer, tokenizer.to_huggingface(), edge_case_texts)


def test_exported_directory_loads_in_transformers(trained_tokenizer, tmp_path, edge_case_texts):
    from transformers import AutoTokenizer

    roles = {"bos": "<s>", "eos": "</s>", "pad": "</s>", "mask": "<mask>"}
    tokenizer = trained_tokenizer.with_special_tokens(roles).with_tokens(["café", "two words"]).truncated(600)
    bpe.export(tokenizer, "huggingface", tmp_path / "export")
    exported_tokenizer = AutoTokenizer.from_pretrained(tmp_path / "export")
    assert exported_tokenizer.special_tokens_map == {f"{role}_token": text for role, text in roles.items()}
    for text in [*edge_case_texts[:300], "<s> a café , two words </s>"]:
        assert exported_tokenizer.encode(text) == tokenizer.encode(text, allow_special=True)
        assert exported_tokenizer.decode(exported_tokenizer.encode(text)) == text
    assert bpe.load(tmp_path / "export") == tokenizer


def test_exported_rank_file_loads_in_tiktoken(
    trained_tokenizer, tmp_path, edge_case_texts, assert_same_ids, monkeypatch
):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")  # tiktoken caches even a local path.
    tokenizer = trained_tokenizer.with_special_tokens({"pad": "<pad>"})
    bpe.export(trained_tokenizer.truncated(300), "tiktoken", tmp_path / "ranks.tiktoken")
    rank_path, settings_path = bpe.export(tokenizer, "tiktoken", tmp_path / "ranks.tiktoken")
    export_settings = json.loads(settings_path.read_bytes())
    encoding = tiktoken.Encoding(
        "exported",
        pat_str=export_settings["pat_str"],
        mergeable_ranks=load_tiktoken_bpe(str(rank_path)),
        special_tokens=export_settings["special_tokens"],
    )
    loaded_tokenizer = bpe.load(rank_path)
    assert_same_ids(tokenizer, encoding, [*edge_case_texts, "a<pad>"])
    assert_same_ids(loaded_tokenizer, encoding, [*edge_case_texts, "a<pad>"])
    assert (loaded_tokenizer.pattern, loaded_tokenizer.roles) == (tokenizer.pattern, tokenizer.roles)


@pytest.mark.parametrize("library", ["tiktoken", "huggingface"])
def test_export_keeps_unrelated_files_in_directory(library, trained_tokenizer, write_file, tmp_path):
    notes_path = write_file(b"unrelated", "notes.txt")
    output_paths = bpe.export(trained_tokenizer, library, tmp_path)
    assert set(tmp_path.iterdir()) == {notes_path, *output_paths}
    assert notes_path.read_bytes() == b"unrelated"
    assert bpe.load(tmp_path).vocab == trained_tokenizer.vocab


@pytest.mark.parametrize(
    ("library", "output_name"),
    [("tiktoken", "tokenizer.json"), ("tiktoken", "tokenizer"), ("huggingface", ".")],
)
def test_export_never_overwrites_input(library, output_name, trained_tokenizer, tmp_path):
    trained_tokenizer.save(tmp_path / "tokenizer.json")
    original_files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(bpe.FormatError, match="also an input"):
        bpe.export(tmp_path / "tokenizer.json", library, tmp_path / output_name, force=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == original_files


def test_verification_detects_incorrect_export(trained_tokenizer, tmp_path, monkeypatch):
    monkeypatch.setattr("bpe.formats.huggingface.writer.translate_to_library", lambda stage, library: r"\S+")
    with pytest.raises(ExportMismatchError):
        bpe.export(trained_tokenizer, "huggingface", tmp_path / "export")
    assert not list(tmp_path.iterdir())


def test_export_rejects_role_assigned_to_ordinary_token(trained_tokenizer, tmp_path):
    with pytest.raises(bpe.FormatError, match="would change ids"):
        bpe.export(trained_tokenizer.replaced(roles={"pad": "e"}), "huggingface", tmp_path)


@pytest.mark.parametrize(
    ("library", "output_name", "existing_name"),
    [
        ("tiktoken", "hindi.json", "hindi.json"),
        ("tiktoken", "hindi", "hindi.json"),
        ("huggingface", ".", "tokenizer.json"),
        ("huggingface", ".", "tokenizer_config.json"),
    ],
)
def test_unrelated_file_is_replaced_only_with_force(
    library, output_name, existing_name, trained_tokenizer, tmp_path, monkeypatch
):
    trained_tokenizer.truncated(300).save(tmp_path / existing_name)
    content = (tmp_path / existing_name).read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr("bpe.loading.write_export", pytest.fail)
        with pytest.raises(bpe.FormatError, match="--force"):
            bpe.export(trained_tokenizer, library, tmp_path / output_name)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {existing_name: content}
    main_path, _ = bpe.export(trained_tokenizer, library, tmp_path / output_name, force=True)
    assert bpe.load(main_path).vocab == trained_tokenizer.vocab


@pytest.mark.parametrize("library", ["tiktoken", "huggingface"])
def test_export_replaces_earlier_export(library, trained_tokenizer, tmp_path):
    bpe.export(trained_tokenizer.truncated(300), library, tmp_path / "export")
    bpe.export(trained_tokenizer, library, tmp_path / "export")
    assert bpe.load(tmp_path / "export").vocab == trained_tokenizer.vocab


@pytest.mark.parametrize("filename", ["tokenizer.json", "tokenizer_config.json"])
def test_edited_export_is_not_replaced(filename, trained_tokenizer, write_file, tmp_path):
    bpe.export(trained_tokenizer, "huggingface", tmp_path)
    write_file(json.loads((tmp_path / filename).read_bytes()) | {"chat_template": "Hi"}, filename)
    with pytest.raises(bpe.FormatError, match="--force"):
        bpe.export(trained_tokenizer, "huggingface", tmp_path)


def test_rank_file_of_another_program_is_not_replaced(trained_tokenizer, tmp_path):
    rank_path, settings_path = bpe.export(trained_tokenizer, "tiktoken", tmp_path / "tokenizer.model")
    settings_path.unlink()
    with pytest.raises(bpe.FormatError, match="--force"):
        bpe.export(trained_tokenizer, "tiktoken", rank_path)
