import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe


@pytest.mark.parametrize(
    ("text", "overrides", "expected_spans"),
    [
        ("\u095bरा ok", {"normalizer": "NFC"}, [(0, 3), (3, 6)]),
        ("cafe\u0301 e\u0301", {"normalizer": "NFC"}, [(0, 5), (5, 8)]),
        ("ﬁx ＯＫ", {"normalizer": "NFKC"}, [(0, 2), (2, 5)]),
        ("to be", {"prefix_space": 0}, [(0, 2), (2, 5)]),
        ("to  <m>be", {"added": [bpe.AddedToken("<m>", 400, lstrip=True)]}, [(0, 2), (2, 7), (7, 9)]),
    ],
)
def test_offsets_refer_to_unnormalized_text(text, overrides, expected_spans):
    tokenizer = bpe.train([text], 300, start_from=bpe.train([], 256).replaced(**overrides))
    assert bpe.offsets(tokenizer, text) == expected_spans
    expected_byte_spans = [tuple(len(text[:bound].encode()) for bound in span) for span in expected_spans]
    assert bpe.offsets(tokenizer, text, unit="byte") == expected_byte_spans


@given(
    st.text("ae <\u0301\u0323é\u1100\u1161가\u095bﬁİ"), st.sampled_from(["NFC", "NFD", "NFKC"]), st.booleans()
)
def test_offsets_cover_text_in_order(tokenizer, text, unicode_form, has_prefix_space):
    prefix_space = 0 if has_prefix_space else None
    tokenizer = tokenizer.with_tokens(["a<"]).replaced(normalizer=unicode_form, prefix_space=prefix_space)
    spans = bpe.offsets(tokenizer, text)
    assert len(spans) == len(tokenizer.encode(text))
    assert spans == sorted(spans)
    assert {index for start, end in spans for index in range(start, end)} == set(range(len(text)))
