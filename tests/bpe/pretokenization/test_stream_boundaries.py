import numpy as np
import pytest

import bpe


@pytest.mark.parametrize("pattern", bpe.PATTERN_NAMES)
def test_encode_stream_ids_equal_ids_of_joined_text(tokenizer, sample_lines, pattern):
    tokenizer = tokenizer.replaced(pattern=pattern, normalizer="NFC" if pattern.endswith("+marks") else None)
    for text_stream in ([line + ".\n\n" for line in sample_lines] * 8, ["中文，没有空格。\n"] * 90_000):
        section_ids = list(bpe.encode_stream(tokenizer, text_stream))
        (expected_ids,) = tokenizer.encode_batch(["".join(text_stream)])
        assert np.concatenate(section_ids).tolist() == expected_ids.tolist()
        assert len(section_ids) > 2 or pattern == "none"


def test_long_text_in_batch_is_encoded_in_sections():
    tokenizer, phrase = bpe.train("hello é hello é", 262), " hello é"
    id_batch = tokenizer.encode_batch(["x", phrase * 100_000, "y"])
    assert [ids.tolist() for ids in id_batch] == [[120], tokenizer.encode(phrase) * 100_000, [121]]
    with pytest.raises(bpe.TextError, match=r"\b800000\b"):
        tokenizer.encode_batch([phrase * 100_000 + "\ud800"])


def test_encode_stream_yields_sections_with_single_word_tokens(tokenizer):
    extended_tokenizer, phrase = tokenizer.with_tokens(["café", "zzz"], single_word=True), " café cafés zzz."
    section_ids = list(bpe.encode_stream(extended_tokenizer, [phrase] * 50_000))
    assert len(section_ids) > 10
    assert np.concatenate(section_ids).tolist() == extended_tokenizer.encode(phrase) * 50_000
