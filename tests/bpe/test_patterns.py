import pytest
import regex
import tiktoken

import bpe
from bpe.engine.regex.errors import make_empty_match_error

HINDI_TEXT = "हहिन्दी विकिपीडिया"
JOINER_PATTERN_NAMES = [name for name in bpe.PATTERN_NAMES if name.endswith("+joiners")]


def test_marks_rewrite_prevents_splitting_words_at_marks():
    assert bpe.split(HINDI_TEXT, "cl100k") == ["हह", "िन", "्द", "ी", " व", "िक", "िप", "ीड", "िय", "ा"]
    assert bpe.split(HINDI_TEXT, "cl100k+marks") == ["हहिन्दी", " विकिपीडिया"]


@pytest.mark.parametrize(
    ("pattern_name", "encoding_name"),
    [("gpt2", "p50k_base"), ("cl100k", "cl100k_base"), ("o200k", "o200k_base")],
)
def test_named_patterns_equal_tiktoken_patterns(tiktoken_cache, pattern_name, encoding_name):
    assert bpe.PATTERNS[pattern_name] == tiktoken.get_encoding(encoding_name)._pat_str


@pytest.mark.parametrize(
    ("pattern", "expected_pattern"),
    [
        (r" ?\p{L}+", r" ?[\p{L}\p{M}]+"),
        (r"[^\s\p{L}]+|\pL", r"[^\s\p{L}\p{M}]+|[\pL\p{M}]"),
        (r"\[\p{L}\]", r"\[[\p{L}\p{M}]\]"),
        (r"[]\p{L}]", r"[]\p{L}\p{M}]"),
        (r"\P{L}+", r"[^\p{L}\p{M}]+"),
        ([r"\d", r"\p{L}+"], [r"\d", r"[\p{L}\p{M}]+"]),
    ],
)
def test_with_marks_rewrites_letter_classes(pattern, expected_pattern):
    assert bpe.with_marks(pattern) == expected_pattern


@pytest.mark.parametrize("pattern", ["none", "gpt2+marks", r"\w+", r"[\\p{L}]", r"\p{Lu}+", r"[\P{L}a]"])
def test_with_marks_rejects_unsupported_patterns(pattern):
    with pytest.raises(bpe.PatternError):
        bpe.with_marks(pattern)


@pytest.mark.parametrize(
    ("mistyped_name", "suggestion"),
    [
        ("cl100K", "cl100k"),
        ("gpt-2", "gpt2"),
        ("o200k_base", "o200k"),
        ("cl100k+mark", "cl100k+marks"),
        ("cl100k + marks", "cl100k+marks"),
        ("cl100k+", "cl100k"),
        (" gpt2", "gpt2"),
        ("cl100k|marks", "cl100k+marks"),
        ("o200k,", "o200k"),
    ],
)
def test_mistyped_name_suggests_closest_name(mistyped_name, suggestion):
    message_regex = regex.escape(repr(mistyped_name)) + ".*" + regex.escape(repr(suggestion))
    with pytest.raises(bpe.PatternError, match=message_regex):
        bpe.split("text", mistyped_name)


@pytest.mark.parametrize("pattern", ["", "a*", "x|(?=a)", r"x|\b"])
def test_pattern_matching_empty_string_is_rejected(pattern):
    with pytest.raises(bpe.PatternError) as error_info:
        bpe.split("a text", pattern)
    assert error_info.value.args == make_empty_match_error(pattern).args


@pytest.mark.parametrize("pattern", ["(a", r"\p{Nope}"])
def test_syntax_error_includes_pattern_and_cause(pattern):
    with pytest.raises(regex.error) as regex_error_info:
        regex.compile(pattern)
    with pytest.raises(bpe.PatternError) as error_info:
        bpe.split("a text", pattern)
    assert repr(pattern) in str(error_info.value) and str(regex_error_info.value) in str(error_info.value)


@pytest.mark.parametrize(
    ("pattern", "expected_message_part"),
    [
        ("(?r)a", " (?r)"),
        ("((a{1000}){1000}){1000}", f"{bpe.limits.MAX_PATTERN_EXPANSION:,}"),
        ("a|" * 5001 + "b", "10,003"),
        ([], f"1 to {bpe.limits.MAX_STAGES}"),
        (None, "None"),
    ],
    ids=["reverse", "expansion", "length", "no stages", "type"],
)
def test_unsupported_pattern_is_rejected(pattern, expected_message_part):
    with pytest.raises(bpe.PatternError, match=regex.escape(expected_message_part)):
        bpe.split("a text", pattern)


@pytest.mark.parametrize("pattern_name", JOINER_PATTERN_NAMES)
def test_joiners_rewrite_affects_only_words_with_joiners(pattern_name, edge_case_strings):
    words = ["می\u200cروم", " ශ්\u200dරී", " അവന്\u200d", " 👩\u200d💻"]
    assert bpe.split("".join(words), pattern_name) == words
    for text in (text for text in edge_case_strings if not regex.search("[\u200c\u200d]", text)):
        assert bpe.split(text, pattern_name) == bpe.split(text, pattern_name.removesuffix("+joiners"))
    assert bpe.split_disagreement(pattern_name, "tiktoken") is None
    assert bpe.split_disagreement(pattern_name, "huggingface") is None


def test_rewrite_without_name_modifies_tokenizer_stages():
    tokenizer = bpe.train([], 256, [r"\d", "gpt2"])
    extended_tokenizer = bpe.train([], 256, "+marks", start_from=tokenizer)
    assert extended_tokenizer.stages == bpe.resolve_stages([r"\d", "gpt2+marks"])
    rewritten_tokenizer = bpe.load(tokenizer, "+marks").with_pattern("+joiners")
    assert rewritten_tokenizer.stages[1:] == bpe.resolve_stages("gpt2+marks+joiners")
    with pytest.raises(bpe.PatternError, match=r"^\+marks .*cl100k\+marks"):
        bpe.train([], 256, "+marks")
