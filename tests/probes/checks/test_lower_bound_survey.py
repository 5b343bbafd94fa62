import tarfile
import unicodedata
from itertools import accumulate

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import bpe
import probes
from probes.checks.lower_bound_survey import survey_corpora
from probes.corpora import open_corpora

AFFECTED_LANGUAGES = "ben bod div dzo guj hin kan khm lao mal mar mya nep pan sin tam tel tha yor"
documents_strategy = st.lists(
    st.text("aكَकि्\u0301 1.'\n\r\u200d", min_size=1).filter(str.strip), min_size=1, max_size=4
)


def find_matches(pattern, text):
    (stage,) = bpe.resolve_stages(pattern)
    return regex.findall(stage, text)


def test_flores_chunk_counts_match_regex_and_published_ratios(shared_data):
    corpora = open_corpora(str(shared_data / "flores" / "*.devtest"))
    lower_bounds = probes.check("gpt2", "gpt2+marks", texts=corpora).lower_bounds
    bound_by_corpus = {bound.corpus: bound for bound in lower_bounds}
    assert [round(bound_by_corpus[label].ratio, 2) for label in ("tam_Taml", "hin_Deva")] == [5.66, 2.95]
    for corpus in corpora:
        bound = bound_by_corpus[corpus.label]
        assert bound.chunk_count == sum(len(find_matches("gpt2", line)) for line in corpus)
        assert bound.other_chunk_count == sum(len(find_matches("gpt2+marks", line)) for line in corpus)


def test_marks_pattern_affects_19_ntrex_languages(shared_data, tmp_path, monkeypatch):
    with tarfile.open(shared_data / "ntrex-128.tar.xz") as archive:
        archive.extractall(tmp_path / "ntrex", filter="data")
    monkeypatch.setenv("BPELAB_DATA", str(tmp_path))
    lower_bounds = probes.check("cl100k", "cl100k+marks", texts="ntrex").lower_bounds
    assert [bound.is_affected for bound in lower_bounds] == [True] * 19 + [False] * 109
    language_codes = [bound.corpus.removeprefix("ntrex:") for bound in lower_bounds]
    assert sorted(language_codes[:19]) == AFFECTED_LANGUAGES.split()
    effects = [(bound.language, bound.script, round(bound.effect_size, 2)) for bound in lower_bounds]
    assert (effects[0], effects[18]) == (("Khmer", "Khmer", -0.84), ("Dzongkha", "Tibetan", -0.41))
    assert [bound.language for bound in lower_bounds if bound.note] == ["Burmese"]
    assert [bound.language for bound in lower_bounds if bound.decomposed] == ["Yoruba"]


@given(documents_strategy, st.sampled_from(["cl100k", "o200k", "gpt2+marks"]))
def test_single_pattern_survey_matches_regex_counts(texts, pattern):
    (bound,) = survey_corpora(open_corpora({"text": texts}), pattern)
    inside_grapheme_count = chunk_count = 0
    for text in texts:
        chunk_ends = set(accumulate(map(len, find_matches(pattern, text))))
        chunk_count += len(chunk_ends)
        inside_grapheme_count += len(chunk_ends - set(accumulate(map(len, regex.findall(r"\X", text)))))
    assert (bound.chunk_count, bound.other_chunk_count, bound.ratio) == (chunk_count, None, None)
    assert bound.grapheme_cut_share == inside_grapheme_count / max(chunk_count - len(texts), 1)


def test_corpus_order_is_unchanged_by_swapping_patterns():
    corpora = open_corpora({"unchanged": ["a"], "decrease": ["किताब"], "increase": ["a.\u0301"]})
    for patterns in ("cl100k", "cl100k+marks"), ("cl100k+marks", "cl100k"):
        assert survey_corpora(corpora, *patterns)[0].corpus == "decrease"
    lower_bounds = survey_corpora(corpora, "gpt2", "gpt2+marks")
    assert [bound.corpus for bound in lower_bounds] == ["decrease", "increase", "unchanged"]


def test_chunk_counts_accumulate_over_blocks():
    corpora = open_corpora({"long": ["ab " * 200_000, "किताब " * 100_000, "a"], "short": ["a b"]})
    lower_bounds = survey_corpora(corpora, "cl100k", "cl100k+marks")
    assert [(bound.script, bound.chunk_count, bound.other_chunk_count) for bound in lower_bounds] == [
        ("Devanagari", 200_001 + 300_001 + 1, 200_001 + 100_001 + 1),
        ("Latin", 2, 2),
    ]


@pytest.mark.parametrize("sentence", ["Un été à Paris", "한국어 문장", "Tiếng Việt", "Schön und gut " * 9])
def test_nfd_corpus_is_reported_as_decomposed(sentence):
    texts = {form: [unicodedata.normalize(form, sentence)] * 5000 for form in ("NFC", "NFD")}
    texts["NFD after NFC"] = texts["NFC"] + texts["NFD"]
    lower_bounds = survey_corpora(open_corpora(texts), "cl100k")
    assert {bound.corpus for bound in lower_bounds if bound.decomposed} == {"NFD", "NFD after NFC"}


def test_marks_without_precomposed_form_are_not_nfd():
    assert not any(bound.decomposed for bound in survey_corpora(open_corpora("sample"), "cl100k"))


def test_check_rejects_empty_or_unencodable_texts():
    with pytest.raises(ValueError, match="texts is empty"):
        probes.check("gpt2", texts=[])
    with pytest.raises(bpe.TextError, match="'invalid'"):
        probes.check("gpt2", texts={"valid": ["a"], "invalid": ["\ud800"]})
