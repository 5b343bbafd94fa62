import pytest

import bpe


def test_encode_padded_pads_and_truncates_rows_to_length(tokenizer_with_roles):
    ids, lengths = tokenizer_with_roles.encode_padded(["1", "", "1#2#3"], length=5)
    assert ids.tolist() == [
        [1000, 49, 1001, 1002, 1002],
        [1000, 1001, 1002, 1002, 1002],
        [1000, 49, 35, 50, 1001],
    ]
    assert lengths.tolist() == [3, 2, 5]


def test_padded_length_defaults_to_longest_row(tokenizer_with_roles):
    assert tokenizer_with_roles.encode_padded(["1", "1#"])[0].shape == (2, 4)


def test_length_too_short_for_bos_and_eos_is_rejected(tokenizer_with_roles):
    with pytest.raises(bpe.VocabularyError, match=r"^length .* 2\b.* 1\b"):
        tokenizer_with_roles.encode_padded(["a"], length=1)


def test_padding_without_pad_token_is_rejected(tokenizer):
    with pytest.raises(bpe.VocabularyError, match=r'length=3.*"pad"'):
        tokenizer.encode_padded(["a"], length=3)
