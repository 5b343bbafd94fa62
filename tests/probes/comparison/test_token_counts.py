from hypothesis import given
from hypothesis import strategies as st

import bpe
from probes.comparison.token_counts import count_tokens_by_size
from probes.comparison.variants import Variant
from probes.measures.measured_corpus import MeasuredCorpus

TEXTS = st.lists(st.text("aab é", max_size=30), min_size=1, max_size=6)


@given(TEXTS, TEXTS, st.sampled_from(["none", "gpt2"]), st.sampled_from(bpe.TIE_RULES), st.booleans())
def test_undoing_merges_equals_truncation(training_documents, texts, pattern, ties, whole_chunks):
    trained_tokenizer = bpe.train(training_documents, 280, pattern, ties=ties)
    vocabulary = bpe.Vocabulary(
        trained_tokenizer.vocabulary.ids, trained_tokenizer.merges, whole_chunks=whole_chunks
    )
    tokenizer = trained_tokenizer.replaced(vocabulary=vocabulary).with_tokens(["bbb"])
    vocab_sizes = [256, 258, 263, 300]
    variant = Variant.from_pretrained("variant", tokenizer, truncate=True)
    counts = count_tokens_by_size(variant, {"text": MeasuredCorpus("text", texts)}, vocab_sizes)
    expected = [
        [len(tokenizer.truncated(vocab_size).encode(text)) for text in texts] for vocab_size in vocab_sizes
    ]
    assert counts["text"].tolist() == expected
