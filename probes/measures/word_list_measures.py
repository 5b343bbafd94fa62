"""Measures of single words: their marks, minimal pairs of vowels, and translations from English."""

import numpy as np

from probes.corpora import strip_marks
from probes.measures.catalog import MeasureSubject, compute_measures, compute_ratio
from probes.measures.encoded_corpus import EncodedCorpus
from probes.measures.measured_corpus import MeasuredCorpus
from probes.measures.results import Metrics, TranslationComparison, TranslationTokenCounts, VowelPairResult
from probes.measures.tokenizer_loading import AnyTokenizer, encode_texts
from probes.measures.word_lists import WordList


def encode_terms(tokenizer: AnyTokenizer, word_list: WordList, terms: list[str]) -> EncodedCorpus:
    encoding = EncodedCorpus(tokenizer, MeasuredCorpus("the word list", terms))
    encoding.script, encoding.has_optional_marks = word_list.script, word_list.has_optional_marks
    return encoding


def measure_all_terms(tokenizer: AnyTokenizer, word_list: WordList) -> Metrics:
    encoding = encode_terms(tokenizer, word_list, list(word_list.terms))
    return Metrics(**compute_measures(MeasureSubject.TERMS, encoding))


def measure_term(tokenizer: AnyTokenizer, word_list: WordList, term: str) -> Metrics:
    def escape_tokens(word: str) -> tuple[str, ...]:
        return tuple(token.decode(errors="backslashreplace") for token in tokenize_word(tokenizer, word))

    encoding = encode_terms(tokenizer, word_list, [term])
    unvocalized_term = strip_marks(term) if word_list.has_optional_marks else None
    return Metrics(
        term=term,
        plain=unvocalized_term,
        altered=None if encoding.altered_document_count is None else encoding.altered_document_count > 0,
        **compute_measures(MeasureSubject.TERM, encoding),
        pieces_vocalized=escape_tokens(term),
        pieces_plain=unvocalized_term and escape_tokens(unvocalized_term),
    )


def tokenize_word(tokenizer: AnyTokenizer, word: str) -> list[bytes]:
    (ids,) = tokenizer.encode_batch([word])
    return list(map(tokenizer.id_to_token, ids.tolist()))


def compare_vowel_pair(tokenizer: AnyTokenizer, word_pair: tuple[str, str]) -> VowelPairResult:
    first_ids, second_ids = encode_texts(tokenizer, word_pair, f"{word_pair}, word")
    return VowelPairResult(*word_pair, distinct=not np.array_equal(first_ids, second_ids))


def compare_translations(tokenizer: AnyTokenizer, word_list: WordList) -> TranslationComparison:
    translations, total_counts = [], np.zeros(4, np.int64)
    for translation_number, (english_word, word) in enumerate(word_list.translations, 1):
        texts = [english_word, word, f" {english_word}", f" {word}"]
        id_arrays = encode_texts(tokenizer, texts, f"translation {translation_number}, word")
        translations.append(TranslationTokenCounts(english_word, word, *map(len, id_arrays)))
        total_counts += list(map(len, id_arrays))
    english_count, translated_count, spaced_english_count, spaced_translated_count = total_counts.tolist()
    return TranslationComparison(
        tuple(translations),
        ratio=compute_ratio(translated_count, english_count),
        ratio_after_space=compute_ratio(spaced_translated_count, spaced_english_count),
    )
