import json

import pytest

import bpe
import probes
from probes.corpora import strip_marks

BYTE_TOKENIZER = bpe.Tokenizer(bpe.Vocabulary.from_single_bytes(), "gpt2")
ACCENT_STRIPPING_TOKENIZER = BYTE_TOKENIZER.replaced(normalizer={"type": "StripAccents"})


def probe_single_tokenizer(*arguments, **options):
    (tokenizer_result,) = probes.probe(*arguments, **options).tokenizers
    return tokenizer_result


def test_default_corpora_are_parallel_and_omit_inapplicable_metrics():
    text_metrics = probe_single_tokenizer(BYTE_TOKENIZER).fertility
    metrics_by_corpus = {metrics.corpus: metrics for metrics in text_metrics}
    assert len(metrics_by_corpus) == 8
    assert [metrics.corpus for metrics in text_metrics if metrics.tokens_per_word is None] == ["zh"]
    assert metrics_by_corpus["en"].token_parity == metrics_by_corpus["en"].chunk_parity == 1
    assert metrics_by_corpus["ar_vocalized"].tokens_plain == metrics_by_corpus["ar"].tokens
    assert metrics_by_corpus["hi"].marks > 0
    assert metrics_by_corpus["hi"].vocalized_over_plain is None


def test_parity_is_mean_of_ratios_on_parallel_text():
    texts = {"reference": ["a", "aaaa"], "translation": ["b b", "bbbb"]}
    metrics = probe_single_tokenizer(BYTE_TOKENIZER, texts, parallel=True).fertility[1]
    assert (metrics.token_parity, metrics.chunk_parity) == (2, 1.5)
    assert probe_single_tokenizer(BYTE_TOKENIZER, texts).fertility[1].token_parity is None
    with pytest.raises(ValueError, match="same number of documents"):
        probes.probe(BYTE_TOKENIZER, {"reference": ["a"], "translation": ["b", "c"]}, parallel=True)


def test_marks_pattern_keeps_marks_in_same_token_as_letters():
    term = "نِيَّة"
    fused_metrics, split_metrics = (
        probe_single_tokenizer(bpe.train([term], 300, pattern), terms=[term]).terms[0]
        for pattern in ("gpt2+marks", "gpt2")
    )
    assert (fused_metrics.tokens_vocalized, fused_metrics.marks_fused, fused_metrics.longest_run) == (1, 3, 6)
    assert fused_metrics.fused_tokens == 1
    assert (split_metrics.tokens_vocalized, split_metrics.marks_fused, split_metrics.longest_run) == (5, 0, 2)
    assert split_metrics.mark_only_tokens == 2
    assert split_metrics.plain == strip_marks(term) == "نية"


def test_devanagari_has_no_unvocalized_metrics():
    tokenizer_result = probe_single_tokenizer(BYTE_TOKENIZER, script="deva")
    assert tokenizer_result.vocabulary.script == "Devanagari"
    assert tokenizer_result.diacritics.marks > 0
    assert tokenizer_result.diacritics.tokens_plain is None
    assert tokenizer_result.diacritics.vocalized_over_plain is None


def test_script_without_word_list_has_no_term_measures():
    report = probes.probe(BYTE_TOKENIZER, script="Hebrew")
    assert report.word_list is report.tokenizers[0].diacritics is None


def test_translation_ratios_divide_by_english_token_count():
    comparison = probe_single_tokenizer(BYTE_TOKENIZER, terms={"translations": [["hi", "سلام"]]}).two_scripts
    assert (comparison.ratio, comparison.ratio_after_space) == (8 / 2, 9 / 3)


def test_accent_stripping_gives_vowel_pairs_identical_ids():
    lossless_result, stripping_result = probes.probe([BYTE_TOKENIZER, ACCENT_STRIPPING_TOKENIZER]).tokenizers
    assert lossless_result.name != stripping_result.name
    assert [pair.distinct for pair in lossless_result.discrimination] == [True] * 5
    assert [pair.distinct for pair in stripping_result.discrimination] == [False] * 5
    assert (lossless_result.notes, stripping_result.lossless) == ((), False)
    assert (stripping_result.fertility[2].documents_altered, stripping_result.diacritics.marks) == (5, 0)


def test_marks_are_counted_after_normalization():
    nfd_tokenizer = BYTE_TOKENIZER.replaced(normalizer="NFD")
    metrics = probe_single_tokenizer(nfd_tokenizer, {"fr": ["café", "tea"]}).fertility[0]
    assert (metrics.marks, metrics.documents_altered, metrics.characters) == (1, 1, 7)
    assert metrics.loses_text is False


def test_fewest_tokens_is_per_text_and_excludes_text_loss():
    tokenizers = {
        "ab": bpe.train("ab", 257),
        "cd": bpe.train("cd", 257),
        "stripping": ACCENT_STRIPPING_TOKENIZER,
    }
    report = probes.probe(tokenizers, {"ab": ["ab" * 100], "cd": ["cd"], "marks": ["كَتَبَ"]})
    assert [tokenizer_result.name for tokenizer_result in report.tokenizers] == list(tokenizers)
    expected_flags = [[True, False, True], [False, True, True], [False, False, None]]
    for tokenizer_result, flags in zip(report.tokenizers, expected_flags, strict=True):
        assert [metrics.fewest_tokens for metrics in tokenizer_result.fertility] == flags


def test_to_dict_round_trips_through_json():
    report = probes.probe(BYTE_TOKENIZER).to_dict()
    assert json.loads(json.dumps(report, allow_nan=False)) == report


@pytest.mark.parametrize(
    ("texts", "script", "word_list"),
    [
        (["sample:en", "sample:hi"], "Devanagari", "devanagari"),
        (["sample:en"], "Latin", None),
        (None, "Arabic", "arabic"),
    ],
)
def test_word_list_and_script_are_inferred_from_texts(texts, script, word_list):
    report = probes.probe(BYTE_TOKENIZER, texts)
    assert (report.script, report.word_list) == (script, word_list)


def test_command_is_none_for_multiple_stages(tmp_path):
    BYTE_TOKENIZER.save(path := tmp_path / "bytes.json")
    assert "--pattern=gpt2" in probes.probe(path, "sample:en", pattern="gpt2").command
    assert probes.probe(path, "sample:en", pattern=[r"\d", "gpt2"]).command is None
