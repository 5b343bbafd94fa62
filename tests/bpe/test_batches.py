import pytest

import bpe


def test_encode_rejects_lone_surrogate_and_reports_position(tokenizer):
    for tokenizer_under_test in (tokenizer, tokenizer.with_tokens(["aa"])):
        with pytest.raises(bpe.TextError, match=r"U\+D83D\b.* 3\b"):
            tokenizer_under_test.encode("aab\ud83d")


def test_train_rejects_data_frame():
    class FakeDataFrame:
        columns = ("text",)

        def __iter__(self):
            return iter(self.columns)

    for texts in (FakeDataFrame(), {"corpus": FakeDataFrame()}):
        with pytest.raises(bpe.TextError):
            bpe.train(texts, 300)
