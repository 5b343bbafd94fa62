import pytest
import tokenizers

import bpe
import probes
from probes.comparison import Verdict
from probes.corpora import sample

ENGLISH_LINES, HINDI_LINES = map(list, sample()[:2])


def test_rows_equal_tiktoken_counts_after_training_at_each_size(comparison):
    training_documents = [text for texts in comparison.split.training.values() for text in texts]
    assert len(comparison.rows) == 4 * 3 * 2
    for row in comparison.rows:
        texts = comparison.split.evaluation[row.corpus]
        encoding = bpe.train(training_documents, row.vocab_size, row.pattern).to_tiktoken()
        assert row.tokens == sum(len(encoding.encode(text)) for text in texts)
        assert row.chunks == sum(len(bpe.split(text, row.pattern)) for text in texts)
        assert (row.bytes, row.words) == (len("".join(texts).encode()), len(" ".join(texts).split()))
        corpus_text = "".join(comparison.split.training[row.corpus])
        assert row.training_share == len(corpus_text.encode()) / len("".join(training_documents).encode())
        baseline = comparison.row("cl100k", row.corpus, row.vocab_size)
        assert row.change_percent == pytest.approx(100 * (row.tokens / baseline.tokens - 1))
        assert row.change_interval[0] <= row.change_percent <= row.change_interval[1]
        assert (baseline.verdict, row.change_range) == (None, None)


@pytest.mark.parametrize(
    ("document_count", "expected"),
    [(1, Verdict.TOO_FEW_DOCUMENTS), (4, Verdict.TOO_FEW_DOCUMENTS), (5, Verdict.GAIN)],
)
def test_verdict_requires_five_distinct_documents(document_count, expected):
    row = probes.compare(
        {"hi": HINDI_LINES[9:]}, None, 1000, test={"other": HINDI_LINES[:document_count] * 3}
    ).rows[1]
    assert (row.verdict, row.training_share) == (expected, None)
    assert (row.change_interval is None) == (document_count == 1)


def test_duplicates_do_not_narrow_interval():
    unique_comparison, duplicated_comparison = (
        probes.compare({"a": HINDI_LINES[20:]}, None, 400, test={"a": HINDI_LINES[:20] * copy_count})
        for copy_count in (1, 9)
    )
    assert duplicated_comparison.rows[1].change_interval == pytest.approx(
        unique_comparison.rows[1].change_interval
    )


def test_change_range_spanning_zero_gives_no_clear_difference():
    def compare_recipe(repeats):
        size_reductions = iter([0, 700, 0])  # The first resample gets a far smaller vocabulary.
        variants = ["cl100k", lambda texts, vocab_size: bpe.train(texts, vocab_size - next(size_reductions))]
        return probes.compare("sample:hi", variants, 1000, repeats=repeats).rows[1]

    assert compare_recipe(1).verdict is Verdict.GAIN
    row = compare_recipe(2)
    assert row.change_range[0] <= row.change_percent < 0 < row.change_range[1]
    assert row.verdict is Verdict.NO_CLEAR_DIFFERENCE


@pytest.mark.parametrize("variant_order_step", [1, -1])
def test_unknown_tokens_give_loses_text_verdict_per_corpus(variant_order_step):
    vocabulary = {word: index for index, word in enumerate({"[UNK]", *" ".join(ENGLISH_LINES).split()})}
    word_tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="[UNK]"))
    word_tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    comparison = probes.compare(
        ["sample:en", "sample:hi"],
        dict([("bpe", "gpt2"), ("words", word_tokenizer)][::variant_order_step]),
        300,
    )
    assert [(row.tokens == row.words, row.loses_text) for row in comparison.get_rows("words")] == [
        (True, False),
        (True, True),
    ]
    english_row, hindi_row = comparison.get_rows(comparison.variants[1].name)
    assert (english_row.verdict, hindi_row.verdict) == (
        Verdict.GAIN if variant_order_step == 1 else Verdict.LOSS,
        Verdict.LOSES_TEXT,
    )
    assert "hi" not in comparison.summary[0].largest_gains | comparison.summary[0].largest_losses


def test_lossy_normalizer_gives_loses_text_verdict():
    variants = [
        "gpt2",
        lambda texts, vocab_size: bpe.train(texts, vocab_size, normalizer={"type": "StripAccents"}),
    ]
    assert probes.compare("sample:hi", variants, 300).rows[1].verdict is Verdict.LOSES_TEXT
