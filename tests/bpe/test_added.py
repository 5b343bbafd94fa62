import pytest

import bpe


def test_added_tokens_get_new_ids_and_match_anywhere(tokenizer):
    extended_tokenizer = tokenizer.with_tokens(["<cls>", " the", "café", "<cls>"])
    extended_tokenizer = extended_tokenizer.with_tokens(["café", "<cls>!"])
    assert (extended_tokenizer.vocab_size, len(extended_tokenizer)) == (1000, 1003)
    assert list(map(extended_tokenizer.token_to_id, ["<cls>", "café", "<cls>!"])) == [1000, 1001, 1002]
    text = "x<cls>!  café <cls>"
    assert extended_tokenizer.tokens(text) == [b"x", b"<cls>!", b" ", b" ", "café".encode(), b" ", b"<cls>"]
    assert extended_tokenizer.decode(extended_tokenizer.encode(text)) == text


def test_encode_matches_special_token_only_with_allow_special(tokenizer, tokenizer_with_roles):
    assert len(tokenizer_with_roles) == 1005
    assert tokenizer_with_roles.encode("a</s>") == tokenizer.encode("a</s>")
    assert tokenizer_with_roles.encode("a</s>", allow_special=True) == [97, 1001]
    assert tokenizer_with_roles.encode_batch(["</s>", "", "a"], allow_special=True)[0].tolist() == [1001]


def test_special_token_with_text_of_ordinary_token_gets_new_id(tokenizer):
    extended_tokenizer = tokenizer.with_special_tokens({"eos": " the"})
    assert extended_tokenizer.encode(" the") == [tokenizer.token_to_id(" the")]
    assert extended_tokenizer.encode(" the", allow_special=True) == [1000]
    assert extended_tokenizer.token_to_id(" the") == 1000
    assert extended_tokenizer.with_special_tokens([" the"]) == extended_tokenizer
    assert extended_tokenizer.truncated(256).encode_padded([""])[0].tolist() == [[1000]]
    assert extended_tokenizer.to_tiktoken().encode(" the", allowed_special="all") == [1000]
    with pytest.raises(bpe.FormatError, match=r"'a'.* 1000"):
        tokenizer.with_special_tokens(["a"]).to_huggingface()
    assert bpe.train(["a|b"], 300, "none", special_tokens=["|"]).merges == []


@pytest.mark.parametrize("tokens", [{"start": "<s>"}, {"<s>": 5}, [""], [5], None])
def test_invalid_special_tokens_are_rejected(tokenizer, tokens):
    with pytest.raises(bpe.BPEError):
        tokenizer.with_special_tokens(tokens)


def test_single_word_token_does_not_match_inside_word(tokenizer):
    extended_tokenizer = tokenizer.with_tokens(["كتبة"], single_word=True)
    assert extended_tokenizer.encode("كتبة") == [1000]
    assert extended_tokenizer.encode("مكتبة") == tokenizer.encode("مكتبة")
    assert tokenizer.with_tokens(["كتبة"]).with_tokens(["كتبة"], single_word=True) == extended_tokenizer


def test_allow_special_set_matches_only_listed_tokens(tokenizer):
    extended_tokenizer, text = tokenizer.with_special_tokens(["<a>", "<b>"]), "<a><b>"
    expected_ids = [1000, *tokenizer.encode("<b>")]
    assert extended_tokenizer.encode(text, allow_special={"<a>"}) == expected_ids
    (batch_ids,) = extended_tokenizer.encode_batch([text], allow_special=frozenset({"<a>"}))
    assert batch_ids.tolist() == expected_ids
    assert next(bpe.encode_stream(extended_tokenizer, [text], allow_special={"<a>"})).tolist() == expected_ids
    assert bpe.offsets(extended_tokenizer, text, allow_special={"<a>"})[0] == (0, 3)
    assert extended_tokenizer.encode(text, allow_special=set()) == tokenizer.encode(text)


@pytest.mark.parametrize("allow_special", ["none", "all", "<a>", ["<a>"], 1, None, {"<typo>"}, {5}])
def test_invalid_allow_special_is_rejected(tokenizer, allow_special):
    extended_tokenizer = tokenizer.with_special_tokens(["<a>"])
    for encode in (extended_tokenizer.encode, extended_tokenizer.encode_batch, extended_tokenizer.tokens):
        with pytest.raises(bpe.BPEError):
            encode("<a>", allow_special=allow_special)


@pytest.mark.parametrize("is_single_word", [False, True])
def test_added_token_matches_after_normalization(tokenizer, is_single_word):
    nfc_tokenizer = tokenizer.replaced(normalizer="NFC")
    extended_tokenizer = nfc_tokenizer.with_tokens(["café"], single_word=is_single_word)
    assert extended_tokenizer.encode("cafe\u0301") == [1000]
    assert extended_tokenizer.to_huggingface().encode("cafe\u0301").ids == [1000]
