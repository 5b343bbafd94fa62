from collections import Counter
from itertools import accumulate

import pytest
import regex

import bpe
import probes
from probes.comparison import diagnostics
from probes.corpora import sample, strip_marks


def count_tokens(encoder, texts):
    return sum(len(encoder.encode(text)) for text in texts)


def test_control_swaps_pattern_and_keeps_vocabulary(comparison):
    control_encoding = comparison.tokenizers["cl100k"].with_pattern("cl100k+marks").to_tiktoken()
    assert [(control.corpus, control.before, control.after) for control in comparison.control] == [
        (corpus, comparison.row("cl100k", corpus).tokens, count_tokens(control_encoding, texts))
        for corpus, texts in comparison.split.evaluation.items()
    ]


def test_cl100k_base_hindi_token_count_decreases_only_after_retraining(shared_data, tiktoken_cache):
    comparison = probes.compare([shared_data / "corpus" / "hi.txt"], like="cl100k_base")
    (control,) = (control for control in comparison.control if control.vocabulary == "cl100k_base")
    assert control.before == count_tokens(
        bpe.load("cl100k_base").to_tiktoken(), comparison.split.evaluation["hi"]
    )
    assert abs(control.change_percent) < 0.1
    assert comparison.row("cl100k_base-style+marks", "hi").change_percent < -25


def test_changed_words_match_reference(comparison):
    baseline, variant = comparison.tokenizers.values()
    for corpus, texts in comparison.split.evaluation.items():
        changes = Counter()
        for word in " ".join(texts).split():
            changes[word] += len(variant.encode(" " + word)) - len(baseline.encode(" " + word))
        rows = [row for row in comparison.changed_words if row.corpus == corpus]
        actual_changes = {row.word: row.count * (row.after - row.before) for row in rows}
        sorted_changes = sorted(changes.values())
        assert sorted(actual_changes.values()) == [change for change in sorted_changes[:3] if change < 0] + [
            change for change in sorted_changes[-3:] if change > 0
        ]
        assert actual_changes.items() <= changes.items()


def test_new_tokens_match_reference():
    comparison = probes.compare("sample:hi", vocab_sizes=500)
    lines, (baseline, variant) = comparison.split.evaluation["hi"], comparison.tokenizers.values()
    counts = Counter(token for line in lines for token in variant.tokens(line) if token not in baseline.vocab)
    assert [row.count for row in comparison.new_tokens] == [count for _, count in counts.most_common(10)]
    assert counts[comparison.new_tokens[0].token.encode()] == comparison.new_tokens[0].count


def test_mark_probes_match_reference(comparison):
    assert {row.corpus for row in comparison.mark_probes} == {"hi", "ar_vocalized"}
    grapheme_cuts = {
        (row["pattern"], row["corpus"]): row["share"] for row in comparison.to_dict()["grapheme_cuts"]
    }
    for row in comparison.mark_probes:
        tokenizer, lines = comparison.tokenizers[row.pattern], comparison.split.evaluation[row.corpus]
        inside_grapheme_flags, fused_count = [], 0
        for line in lines:
            boundaries = set(accumulate(len(grapheme.encode()) for grapheme in regex.findall(r"\X", line)))
            tokens = tokenizer.tokens(line)
            inside_grapheme_flags += [
                offset not in boundaries for offset in accumulate(map(len, tokens[:-1]))
            ]
            for token in tokens:
                fused_count += len(regex.findall(r"(?<=\p{L}\p{M}*)\p{M}", token.decode(errors="replace")))
        assert (
            row.grapheme_cut_share
            == grapheme_cuts[row.pattern, row.corpus]
            == sum(inside_grapheme_flags) / len(inside_grapheme_flags)
        )
        assert row.detached_share == pytest.approx(
            1 - fused_count / len(regex.findall(r"\p{M}", "".join(lines)))
        )
        token_ratio = count_tokens(tokenizer, lines) / count_tokens(tokenizer, map(strip_marks, lines))
        assert row.vocalized_over_plain == (None if row.corpus == "hi" else token_ratio)


def test_mark_probes_read_bounded_amount_of_text(monkeypatch):
    def record_text(tokenizer, text):
        byte_counts.append(text.byte_count)
        return encode_text(tokenizer, text)

    byte_counts, encode_text, hindi_lines = [], diagnostics.EncodedCorpus, list(sample()[1])
    monkeypatch.setattr(diagnostics, "EncodedCorpus", record_text)
    monkeypatch.setattr(diagnostics, "MARK_SAMPLE_BYTES", 2000)
    comparison = probes.compare(
        {"hi": hindi_lines[:30]},
        None,
        300,
        test={str(index): hindi_lines[30 + index :] for index in range(12)},
    )
    assert len(comparison.mark_probes) == len(byte_counts) == 3 * 2
    assert max(byte_counts) < 3000
