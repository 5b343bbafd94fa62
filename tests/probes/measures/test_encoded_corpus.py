"""Compare the vectorized counts with naive reference implementations."""

import unicodedata
from itertools import accumulate

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import bpe
import probes
from probes.measures.encoded_corpus import EncodedCorpus, has_dropped_characters
from probes.measures.measured_corpus import MeasuredCorpus

ALPHABET = "بت\u064e\u0651कि्a\u0301 1.\u200d❤\ufe0f\U0001f1e9"
documents_strategy = st.lists(
    st.text(ALPHABET, min_size=1, max_size=20).filter(str.strip), min_size=1, max_size=5
)


def classify_marks(tokenizer, text):
    """Yield, for each mark on a letter in `text`, whether one token contains the letter and the mark."""
    spans, letter_start, byte_offset = bpe.offsets(tokenizer, text, unit="byte"), None, 0
    for character in text:
        category, end_offset = unicodedata.category(character)[0], byte_offset + len(character.encode())
        if category == "M" and letter_start is not None:
            yield any(start <= letter_start and end_offset <= end for start, end in spans)
        elif category != "M" and character != "\u200d":
            letter_start = byte_offset if category == "L" else None
        byte_offset = end_offset


@given(documents_strategy, st.sampled_from(["none", "cl100k", "cl100k+marks"]), st.integers(256, 290))
def test_text_metrics_match_reference_implementation(texts, pattern, vocab_size):
    tokenizer = bpe.train(texts, vocab_size, pattern=pattern)
    metrics = probes.probe(tokenizer, {"text": texts}, script="Latin").tokenizers[0].fertility[0]
    is_fused = [is_mark_fused for text in texts for is_mark_fused in classify_marks(tokenizer, text)]
    tokens = [token for text in texts for token in tokenizer.tokens(text)]
    words = " ".join(texts).split()
    assert (metrics.marks, metrics.marks_fused) == (len(is_fused), sum(is_fused))
    assert metrics.tokens == len(tokens)
    assert metrics.fragments == sum(token.decode(errors="ignore").encode() != token for token in tokens)
    assert metrics.chunks == sum(len(bpe.split(text, pattern)) for text in texts)
    assert (metrics.words, metrics.characters) == (len(words), len("".join(words)))
    assert metrics.graphemes == sum(len(regex.findall(r"\X", word)) for word in words)


@given(st.lists(st.text(ALPHABET.replace(" ", ""), min_size=1), min_size=1), st.integers(256, 290))
def test_inside_grapheme_count_matches_regex(texts, vocab_size):
    tokenizer = bpe.train(texts, vocab_size, pattern="none")
    expected_count = 0
    for text in texts:
        grapheme_ends = accumulate(len(grapheme.encode()) for grapheme in regex.findall(r"\X", text))
        expected_count += len(set(accumulate(map(len, tokenizer.tokens(text)))) - set(grapheme_ends))
    assert EncodedCorpus(tokenizer, MeasuredCorpus("text", texts)).inside_grapheme_count == expected_count


def test_encoding_counts_accumulate_over_blocks():
    tokenizer = bpe.train("ab", 257).replaced(normalizer="NFD")
    text = MeasuredCorpus("text", ["ab " * 200_000, "é" * 600_000, "कि"])
    encoding = EncodedCorpus(tokenizer, text)
    assert len(text.blocks) == 3
    assert encoding.altered_document_count == 1
    assert encoding.mark_count == 600_001
    assert encoding.id_counts[256] == 200_000
    assert encoding.inside_grapheme_count == 2 * 600_000 + 5
    expected_token_count = sum(map(len, tokenizer.encode_batch(text.documents)))
    assert encoding.token_count == encoding.id_counts.sum() == expected_token_count


@pytest.mark.parametrize(
    ("original_text", "decoded_text", "expected"),
    [
        ("Café ﬁn", "cafe\u0301 fin", False),
        ("a  b\u200c", "▁a▁b", False),
        ("café", "cafe", True),
        ("كَتَب", "كتب", True),
        ("aa", "a", True),
        ("a😀", "a<unk>", True),
    ],
)
def test_only_visible_characters_count_as_dropped(original_text, decoded_text, expected):
    assert has_dropped_characters(original_text, decoded_text) == expected
