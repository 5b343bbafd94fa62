import numpy as np
import pytest

import bpe


def test_decode_inverts_encode_for_any_id_sequence(tokenizer):
    text = "The किताब costs 12 €"
    ids, tokens = tokenizer.encode(text), tokenizer.tokens(text)
    assert [tokenizer.token_to_id(token) for token in tokens] == ids
    assert b"".join(tokens) == tokenizer.decode_bytes(ids) == text.encode()
    id_arrays = [np.array(ids, np.uint16), np.array(ids, np.uint64), np.repeat(ids, 2)[::2]]
    for id_sequence in (tuple(ids), iter(ids), *id_arrays):
        assert tokenizer.decode(id_sequence) == text
    assert tokenizer.decode([]) == tokenizer.decode(np.array([])) == ""


@pytest.mark.parametrize(
    "ids",
    [[1000], [-1], [2**64], [1.0], ["1"], [[1]], np.array([1.5]), np.ones((2, 2), int), np.array(5), 5, "a"],
)
def test_decode_rejects_invalid_ids(tokenizer, ids):
    with pytest.raises(bpe.VocabularyError):
        tokenizer.decode(ids)
