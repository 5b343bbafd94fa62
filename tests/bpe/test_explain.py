import pytest

import bpe


def test_merge_steps_rejects_chunk_over_limit(tokenizer):
    with pytest.raises(bpe.TextError, match=r"65,536.*70,000"):
        bpe.merge_steps(tokenizer, "a" * 70_000)


def test_offsets_returns_character_or_byte_spans():
    tokenizer = bpe.train("ab", 257)
    assert bpe.offsets(tokenizer, "abéc") == [(0, 2), (2, 3), (2, 3), (3, 4)]
    assert bpe.offsets(tokenizer, "abéc", unit="byte") == [(0, 2), (2, 3), (3, 4), (4, 5)]
    assert bpe.offsets(tokenizer, "") == []
