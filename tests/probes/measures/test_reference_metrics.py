"""Compare the metrics of pretrained tokenizers with published and reference values."""

import codecs

import pytest
import regex
import tokenizers

import bpe
import probes
from probes.measures.morphology import count_boundaries
from probes.measures.segmentations import open_segmentations
from probes.measures.word_lists import open_word_list


@pytest.fixture(scope="module")
def pretrained_tokenizers(download_hub_file, tiktoken_cache):
    return {"gpt2": bpe.load(download_hub_file("openai-community/gpt2")), "cl100k": bpe.load("cl100k_base")}


@pytest.fixture
def find_flores_file(shared_data):
    return lambda language, split_name: next((shared_data / "flores").rglob(f"{language}.{split_name}"))


def test_arabic_term_and_vocabulary_metrics_match_reference_values(pretrained_tokenizers):
    report = probes.probe([pretrained_tokenizers["gpt2"], "o200k_base"])
    gpt2_report, o200k_report = report.to_dict()["tokenizers"]
    metric_keys = ("tokens_vocalized", "tokens_plain", "marks_fused", "marks")
    assert [gpt2_report["diacritics"][key] for key in metric_keys] == [100, 60, 0, 31]
    assert [o200k_report["diacritics"][key] for key in metric_keys] == [62, 27, 1, 31]
    vocabulary = gpt2_report["vocabulary"]
    assert [vocabulary[key] for key in ("entries", "fragments", "entries_with_letter")] == [50_256, 344, 18]
    assert sum(vocabulary["by_script"].values()) == 50_256
    assert sum(vocabulary["run_histogram"].values()) == 18


def test_unicode_block_heuristic_reports_false_fused_tokens(pretrained_tokenizers):
    def count_false_positives(texts):
        return sum(
            bool(regex.search(r"\p{Block=Arabic}", text) and regex.search(r"\p{M}", text)) for text in texts
        )

    tokenizer = pretrained_tokenizers["gpt2"]
    tokens = [token for term in open_word_list("arabic").terms for token in tokenizer.tokens(term)]
    assert count_false_positives(codecs.iterdecode(tokens, "utf-8")) == 31
    assert count_false_positives(token.decode(errors="ignore") for token in tokens) == 22
    assert sum(metrics.fused_tokens for metrics in probes.probe(tokenizer).tokenizers[0].terms) == 0


@pytest.mark.parametrize(
    ("file_name", "expected"), [("hi.tsv", (1003, 2647, 1723)), ("en.tsv", (1988, 7199, 5508))]
)
def test_o200k_boundary_counts_match_reference_values(tiktoken_cache, shared_data, file_name, expected):
    (segmentations,) = open_segmentations(shared_data / "morphology" / file_name)
    assert count_boundaries(bpe.load("o200k_base"), segmentations) == expected


def test_t5_is_not_ranked_on_text_with_unknown_tokens(pretrained_tokenizers, download_hub_file):
    sources = [pretrained_tokenizers["cl100k"], download_hub_file("google-t5/t5-small")]
    report = probes.probe(sources, ["sample:en", "sample:hi"])
    cl100k_metrics, t5_metrics = (tokenizer_result.fertility for tokenizer_result in report.tokenizers)
    assert t5_metrics[1].tokens < cl100k_metrics[1].tokens and t5_metrics[1].unknown_tokens > 0
    assert (cl100k_metrics[1].fewest_tokens, t5_metrics[1].fewest_tokens) == (True, None)


def test_chunk_parity_matches_velayuthan_and_sarveswaran(pretrained_tokenizers, find_flores_file):
    texts = [find_flores_file(language, "devtest") for language in ("eng_Latn", "hin_Deva", "tam_Taml")]
    report = probes.probe(pretrained_tokenizers, texts, parallel=True)
    gpt2_result, cl100k_result = report.tokenizers
    assert [round(metrics.chunk_parity, 2) for metrics in gpt2_result.fertility] == [1, 3.38, 4.54]
    assert [round(metrics.chunk_parity, 2) for metrics in cl100k_result.fertility] == [1, 2.56, 2.89]


def test_token_counts_match_petrov_et_al(pretrained_tokenizers, find_flores_file):
    def join_lines(language):
        paths = (find_flores_file(language, split_name) for split_name in ("dev", "devtest"))
        return " ".join(line for path in paths for line in path.read_text("utf-8").split("\n"))

    texts = {language: [join_lines(language)] for language in ("eng_Latn", "hin_Deva")}
    gpt2_result, cl100k_result = probes.probe(pretrained_tokenizers, texts).tokenizers
    assert [metrics.tokens for metrics in gpt2_result.fertility] == [52_567, 392_092]
    assert [metrics.tokens for metrics in cl100k_result.fertility] == [52_835, 253_270]


def test_unigram_token_count_matches_huggingface(download_hub_file):
    path, text = download_hub_file("FacebookAI/xlm-roberta-base"), "सुबह मेरी बहन बाज़ार जाती है"
    (tokenizer_result,) = probes.probe("FacebookAI/xlm-roberta-base", {"hi": [text]}).tokenizers
    expected_encoding = tokenizers.Tokenizer.from_file(str(path)).encode(text, add_special_tokens=False)
    assert tokenizer_result.fertility[0].tokens == len(expected_encoding)
    assert tokenizer_result.vocabulary is tokenizer_result.diacritics.marks_fused is None


def test_uncased_bert_is_reported_as_dropping_vowel_marks(download_hub_file):
    (tokenizer_result,) = probes.probe(download_hub_file("google-bert/bert-base-uncased")).tokenizers
    assert [pair.distinct for pair in tokenizer_result.discrimination] == [False] * 5
    lossy_corpora = {metrics.corpus for metrics in tokenizer_result.fertility if metrics.loses_text}
    assert {"ar_vocalized", "hi"} <= lossy_corpora and "en" not in lossy_corpora


def test_missing_bytes_are_reported(download_hub_file):
    named_tokenizers = {"smollm2": bpe.load(download_hub_file("HuggingFaceTB/SmolLM2-135M-Instruct"))}
    assert "Lacks 21 of the 256 bytes" in probes.probe(named_tokenizers).tokenizers[0].notes[0]
    with pytest.raises(bpe.TextError, match=r"smollm2 cannot encode corpus 'log', document 2\. .* byte 0x04"):
        probes.probe(named_tokenizers, {"log": ["valid", ".\x04."]})
