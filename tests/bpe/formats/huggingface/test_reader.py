"""Small files with the layouts of real models, compared with tokenizers."""

import json
import pickle
import unicodedata

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import bpe
from bpe.formats.dialects.regex_compatibility import get_all_characters
from bpe.formats.huggingface.reader import normalize_document

LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
DEEPSEEK3 = (
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+"
    "| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+"
)
DEEPSEEK_CODER = ["[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", r"\s+$", "[一-龥ࠀ-一가-퟿]+"]
TOKEN_FLAGS = ("special", "lstrip", "rstrip", "single_word", "normalized")


def build_split(regex, behavior="Isolated", invert=False):
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert}


def build_digits(individual_digits):
    return {"type": "Digits", "individual_digits": individual_digits}


def build_byte_level(add_prefix_space=False, use_regex=False):
    return {
        "type": "ByteLevel",
        "add_prefix_space": add_prefix_space,
        "trim_offsets": True,
        "use_regex": use_regex,
    }


def replace_pre_tokenizer(tokenizer_json, *steps):
    return tokenizer_json | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": list(steps)}}


def build_added_token(content, token_id, **flags):
    return {"id": token_id, "content": content} | dict.fromkeys(TOKEN_FLAGS, False) | flags


def load_in_tokenizers(tokenizer_json):
    return tokenizers.Tokenizer.from_str(json.dumps(tokenizer_json))


LAYOUTS = {
    "MiniCPM": (
        [build_split(r"\p{N}{1,3}"), build_split(LLAMA3.replace("{1,3}", "+")), build_byte_level()],
        True,
        None,
    ),
    "Llama 3": ([build_split(LLAMA3), build_byte_level()], True, None),
    "Qwen": ([build_split(LLAMA3.replace("{1,3}", "")), build_byte_level()], False, {"type": "NFC"}),
    "DeepSeek V3": (
        [
            build_split(r"\p{N}{1,3}"),
            build_split("[一-龥぀-ゟ゠-ヿ]+"),
            build_split(DEEPSEEK3),
            build_byte_level(),
        ],
        False,
        {"type": "Sequence", "normalizers": []},
    ),
    "DeepSeek Coder": (
        [*map(build_split, DEEPSEEK_CODER), build_digits(True), build_byte_level()],
        False,
        None,
    ),
    "BLOOM": ([build_split(r" ?[^(\s|[.,!?…。，、।۔،])]+"), build_byte_level()], False, None),
    "inverted Removed": ([build_split(LLAMA3, "Removed", True), build_byte_level()], False, None),
    "contiguous digits": (
        [build_digits(False), build_byte_level(use_regex=True)],
        False,
        {"type": "Lowercase"},
    ),
    "prefix space": ([build_byte_level(add_prefix_space=True, use_regex=True)], False, None),
    "prefix space by segment": (
        [build_digits(True), build_byte_level(add_prefix_space=True, use_regex=True)],
        False,
        None,
    ),
    "prefix space last": ([build_split(LLAMA3), build_byte_level(add_prefix_space=True)], False, None),
    "no splitting": ([build_byte_level()], False, None),
    "literal delimiter": ([build_split("") | {"pattern": {"String": ". "}}, build_byte_level()], False, None),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_model_layouts_match_tokenizers(
    layout, tokenizer_json, write_file, edge_case_texts, sample_lines, assert_same_ids
):
    steps, tokenizer_json["model"]["ignore_merges"], tokenizer_json["normalizer"] = LAYOUTS[layout]
    tokenizer_json["model"]["vocab"] |= (
        {"ĠWord": 900} if "ĠWord" not in tokenizer_json["model"]["vocab"] else {"qqq": 900}
    )
    tokenizer_json = replace_pre_tokenizer(tokenizer_json, *steps) | {
        "added_tokens": [build_added_token("<｜end▁｜>", 901, special=True)]
    }
    tokenizer = bpe.load(write_file(tokenizer_json))
    texts = [*edge_case_texts, *sample_lines[::5], "a1<｜end▁｜>b 2"]
    assert_same_ids(tokenizer, load_in_tokenizers(tokenizer_json), texts)
    assert_same_ids(tokenizer, tokenizer.to_huggingface(), texts)
    assert all(map(bpe.automaton_of, tokenizer.stages))


@pytest.mark.parametrize(
    "regex",
    [
        *(r"\p{N}{1,3}+", r"(?:a|\p{N}){1,2}+", r"\p{N}{2}?[a-z]", r"(?>\p{N}{1,3})", r"\S+$", r"^\s*\S"),
        *(r"\S\Z", r"\S\z", r"(?m:\p{N}.)", r"\h+", r"[\x{900}-\x{97F}]+", r"\p{Arabic}+"),
        r"[a-z&&[^e]]+",
    ],
)
def test_split_regex_semantics_are_preserved(regex, tokenizer_json, write_file, edge_case_texts):
    tokenizer_json = replace_pre_tokenizer(tokenizer_json, build_split(regex), build_byte_level())
    pattern = bpe.load(write_file(tokenizer_json)).pattern
    reference_tokenizer = load_in_tokenizers(
        replace_pre_tokenizer(tokenizer_json, build_split(regex))
    ).pre_tokenizer
    for text in edge_case_texts:
        assert bpe.split(text, pattern) == [chunk for chunk, _ in reference_tokenizer.pre_tokenize_str(text)]


def test_digits_stage_matches_on_all_characters(tokenizer_json, write_file):
    pattern = bpe.load(
        write_file(replace_pre_tokenizer(tokenizer_json, build_digits(False), build_byte_level()))
    ).pattern
    reference_splits = tokenizers.pre_tokenizers.Digits().pre_tokenize_str(get_all_characters())
    assert bpe.split(get_all_characters(), pattern) == [chunk for chunk, _ in reference_splits]


@pytest.mark.parametrize(
    ("steps", "expected_message"),
    [
        ([{"type": "Metaspace"}], "Metaspace"),
        ([{"type": "Punctuation"}, build_byte_level()], "Punctuation"),
        ([build_byte_level(), build_digits(True)], "Digits pre-tokenizer after ByteLevel"),
        ([build_digits(True)], "not byte-level"),
        ([build_split(" ", "MergedWithNext"), build_byte_level()], "MergedWithNext"),
        ([build_split(r"\S+", "Removed", True), build_byte_level()], "Removed"),
        *(
            ([build_split(regex), build_byte_level()], "pattern is not supported")
            for regex in (r"\w+", r"\pL+", r"[a[^b]]+", "a*", "(?i:ss)")
        ),
        ([build_split("("), build_byte_level()], "unmatched parenthesis"),
    ],
)
def test_unsupported_stage_is_rejected_with_its_name(steps, expected_message, tokenizer_json, write_file):
    with pytest.raises(bpe.FormatError, match=expected_message):
        bpe.load(write_file(replace_pre_tokenizer(tokenizer_json, *steps)))


@pytest.mark.parametrize(
    "overrides",
    [
        {"type": "Unigram"},
        {"dropout": 0.1},
        {"end_of_word_suffix": "</w>"},
        {"continuing_subword_prefix": "##"},
    ],
)
def test_unsupported_model_is_rejected_with_its_name(overrides, tokenizer_json, write_file):
    tokenizer_json["model"] |= overrides
    with pytest.raises(bpe.FormatError, match=overrides.get("type") or next(iter(overrides))):
        bpe.load(write_file(tokenizer_json))


def test_string_merges_load_without_model_type(tokenizer_json, write_file):
    expected = bpe.load(write_file(tokenizer_json))
    tokenizer_json["model"]["merges"] = list(map(" ".join, tokenizer_json["model"]["merges"]))
    del tokenizer_json["model"]["type"]
    assert bpe.load(write_file(tokenizer_json)) == expected


def test_duplicate_merge_takes_last_rank(tokenizer_json, write_file, edge_case_texts, assert_same_ids):
    tokenizer_json["model"]["merges"] += tokenizer_json["model"]["merges"][:50]
    assert_same_ids(bpe.load(write_file(tokenizer_json)), load_in_tokenizers(tokenizer_json), edge_case_texts)


@pytest.mark.parametrize(
    ("ignore_merges", "expected_tokens"), [(True, [b"qzq"]), (False, [b"q", b"z", b"q"])]
)
def test_ignore_merges_selects_whole_chunk(ignore_merges, expected_tokens, tokenizer_json, write_file):
    tokenizer_json["model"]["vocab"]["qzq"] = 900
    tokenizer_json["model"]["ignore_merges"] = ignore_merges
    tokenizer = bpe.load(write_file(tokenizer_json))
    assert tokenizer.tokens("qzq") == expected_tokens
    assert tokenizer.encode("qzq") == load_in_tokenizers(tokenizer_json).encode("qzq").ids


@pytest.mark.parametrize("extra_vocab", [{}, {"<b>": 2000}, {"<b>": 900}, {"gap": 2000}])
def test_added_token_ids_match_tokenizers(extra_vocab, tokenizer_json, write_file, assert_same_ids):
    tokenizer_json["model"]["vocab"] |= extra_vocab
    tokenizer_json["added_tokens"] = [
        build_added_token("<a>", 950),
        build_added_token("<b>", 2000),
        build_added_token("<c>", 3000),
    ]
    assert_same_ids(bpe.load(write_file(tokenizer_json)), load_in_tokenizers(tokenizer_json), ["<a><b><c>"])


@given(
    added_texts=st.lists(st.text("ab<", max_size=2), max_size=6),
    extra_ids=st.dictionaries(st.text("ab<", min_size=2, max_size=2), st.integers(0, 3), max_size=3),
)
def test_added_token_ids_equal_tokenizers_for_any_order_and_id_gap(added_texts, extra_ids):
    vocab = {"a": 0, "b": 1, "<": 2}
    vocab |= {text: 100 * index + gap for index, (text, gap) in enumerate(extra_ids.items(), 1)}
    tokenizer_json = {
        "added_tokens": [build_added_token(text, 7) for text in added_texts],
        "pre_tokenizer": build_byte_level(),
        "model": {"type": "BPE", "vocab": vocab, "merges": []},
    }
    expected_tokens = json.loads(load_in_tokenizers(tokenizer_json).to_str())["added_tokens"]
    assert normalize_document(tokenizer_json)["added_tokens"] == expected_tokens


@pytest.mark.parametrize("merge", ["a b c", "ab", ["a"], ["a", "b", "c"], ["a", 1], None])
def test_malformed_merge_is_rejected(merge, tokenizer_json, write_file):
    tokenizer_json["model"]["merges"] = [merge]
    with pytest.raises(bpe.FormatError, match="merges"):
        bpe.load(write_file(tokenizer_json))


def test_normalizer_matches_tokenizers(tokenizer_json, write_file, assert_same_ids):
    tokenizer_json["normalizer"] = {"type": "NFC"}
    marks = [
        chr(code_point) for code_point in range(0x300, 0x20000) if unicodedata.combining(chr(code_point))
    ]
    texts = [f"a\u0345{mark}\u0334" for mark in marks]
    reference_tokenizer = load_in_tokenizers(tokenizer_json)
    assert any(
        reference_tokenizer.normalizer.normalize_str(text) != unicodedata.normalize("NFC", text)
        for text in texts
    )
    assert_same_ids(bpe.load(write_file(tokenizer_json)), reference_tokenizer, texts)


def test_added_token_decodes_to_text(tokenizer_json, write_file):
    tokenizer = bpe.load(write_file(tokenizer_json | {"added_tokens": [build_added_token("café", 900)]}))
    assert tokenizer.decode([900]) == tokenizer.to_huggingface().decode([900]) == "café"


@pytest.mark.parametrize("ignore_merges", [False, True])
def test_raw_entry_keeps_id(ignore_merges, tokenizer_json, write_file, tmp_path):
    tokenizer_json["model"]["ignore_merges"] = ignore_merges
    tokenizer_json["model"]["vocab"] |= {"™": 900, "âĦ¢": 901}
    tokenizer = bpe.load(write_file(tokenizer_json)).with_tokens(["<new>"])
    tokenizer.save(tmp_path / "saved.json")
    for candidate in (tokenizer, bpe.load(tmp_path / "saved.json"), pickle.loads(pickle.dumps(tokenizer))):
        assert (len(candidate), candidate.decode([900, 901, 902])) == (903, "™™<new>")
        assert candidate.encode("™") == load_in_tokenizers(tokenizer_json).encode("™").ids
        assert candidate.to_huggingface().get_vocab() == tokenizer_json["model"]["vocab"] | {"<new>": 902}


def test_added_token_equal_to_unused_byte_entry_round_trips(tokenizer_json, write_file, assert_same_ids):
    """The added token "ü" is matched, although "ü" is also the byte-level text of the byte 0xFC."""
    tokenizer_json["added_tokens"] = [build_added_token("ü", tokenizer_json["model"]["vocab"]["ü"])]
    tokenizer = bpe.load(write_file(tokenizer_json))
    assert_same_ids(tokenizer, load_in_tokenizers(tokenizer_json), ["für"])
    assert tokenizer.decode(tokenizer.encode("für")) == "für"


ALPHABET = "abA <>_\n\u3000\u0301²"


@settings(max_examples=300)
@given(
    flags_by_text=st.dictionaries(
        st.text(ALPHABET, min_size=1, max_size=3).filter(lambda text: "²" not in text),
        st.fixed_dictionaries(dict.fromkeys(TOKEN_FLAGS, st.booleans())),
        max_size=4,
    ),
    normalizer=st.sampled_from([None, {"type": "NFC"}]),
    add_prefix_space=st.booleans(),
    data=st.data(),
)
def test_added_token_matching_equals_tokenizers(flags_by_text, normalizer, add_prefix_space, data):
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    reference_tokenizer = load_in_tokenizers(
        {
            "added_tokens": [build_added_token(text, 0, **flags) for text, flags in flags_by_text.items()],
            "normalizer": normalizer,
            "pre_tokenizer": build_byte_level(add_prefix_space, True),
            "model": {"type": "BPE", "vocab": {token: i for i, token in enumerate(alphabet)}, "merges": []},
        }
    )
    tokenizer = bpe.from_huggingface(reference_tokenizer)
    for substrings in data.draw(
        st.lists(st.lists(st.sampled_from([*flags_by_text, *ALPHABET]), max_size=8), max_size=8)
    ):
        text = "".join(substrings)
        try:
            expected_ids = reference_tokenizer.encode(text).ids
        except BaseException as error:  # tokenizers panics when stripped whitespace overlaps the next token.
            assert type(error).__name__ == "PanicException"
            continue
        assert tokenizer.encode(text, allow_special=True) == expected_ids, text


def test_roles_are_read_from_settings_files(tokenizer_json, write_file, tmp_path):
    from transformers import AutoTokenizer

    write_file(
        tokenizer_json
        | {
            "added_tokens": [
                build_added_token("<s>", 900, special=True),
                build_added_token("</s>", 901, special=True),
            ]
        }
    )
    write_file(b"// not a model's", "config.json")
    assert bpe.load(tmp_path).roles == {}
    write_file({"eos_token_id": 901, "pad_token_id": 5}, "config.json")
    assert bpe.load(tmp_path).roles == {"eos": "</s>"}
    (tmp_path / "config.json").unlink()
    write_file({"bos_token": {"content": "<s>"}}, "special_tokens_map.json")
    write_file({"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "</s>"}, "tokenizer_config.json")
    assert bpe.load(tmp_path).roles == {"bos": "<s>", "eos": "</s>"}
    assert bpe.load(AutoTokenizer.from_pretrained(tmp_path)) == bpe.load(tmp_path)


def test_empty_matching_split_is_rejected_with_its_name(tokenizer_json, write_file):
    path = write_file(
        replace_pre_tokenizer(
            tokenizer_json, build_split(r"(?=(\d{3})+(?!\d))"), build_byte_level(use_regex=True)
        )
    )
    with pytest.raises(bpe.FormatError, match=r"pattern is not supported.*empty"):
        bpe.load(path)


@pytest.mark.parametrize(("token_id", "cause"), [(5, "share the id 5"), (2**32 - 1, "4294967295")])
def test_duplicate_or_oversized_id_is_rejected(token_id, cause, tokenizer_json, write_file):
    tokenizer_json["model"]["vocab"]["qzq"] = token_id
    with pytest.raises(bpe.FormatError, match=cause):
        bpe.load(write_file(tokenizer_json))


def test_merge_of_unknown_token_is_rejected_without_model_type(tokenizer_json, write_file):
    """The invalid merge raises FormatError. Without a type, tokenizers would read the model as WordLevel."""
    del tokenizer_json["model"]["type"]
    tokenizer_json["model"] |= {"unk_token": "a", "merges": [["qzq", "a"]]}
    with pytest.raises(bpe.FormatError, match="qzq"):
        bpe.load(write_file(tokenizer_json))
