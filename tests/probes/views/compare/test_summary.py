from dataclasses import replace

import bpe
import probes
from probes.corpora import sample
from probes.training.options import TrainOptions
from probes.views.compare.summary import (
    describe_variant,
    format_notes,
    format_summary,
    format_title,
    get_short_names,
)

HINDI_LINES = list(sample()[1])


def test_summary_length_does_not_grow_with_corpora():
    test_corpora = {f"corpus {index}": HINDI_LINES[index : index + 6] for index in range(128)}
    comparison = probes.compare(
        {f"part {index}": HINDI_LINES[index::20] for index in range(20)}, None, 600, test=test_corpora
    )
    summary = replace(comparison.summary[0], unrealized_gains=tuple(test_corpora))
    lines = list(format_summary(comparison, summary, "tokens"))
    assert len("".join([*lines, *format_notes(comparison)])) < 700
    assert "--mix" in lines[-1]


def test_identical_split_suggests_separator_only_for_bare_lines():
    for suffix in ("", "\n"):
        comparison = probes.compare(
            {"hi": [line + suffix for line in HINDI_LINES]}, ["o200k", "o200k+joiners"], 300
        )
        lines = list(format_summary(comparison, comparison.summary[0], "tokens"))
        assert ("--document-separator" in lines[-1]) == (not suffix)


def test_long_names_keep_prefix_and_stay_distinct():
    names = [f"whole characters and short tokens, {suffix}" for suffix in ("first", "second")]
    comparison = probes.compare("sample:hi", dict.fromkeys(names, "gpt2"), 300)
    short_names = get_short_names(comparison)
    assert len(set(short_names.values())) == 2
    for name in names:
        assert short_names[name].startswith("whole characters")
        assert any(note.startswith(short_names[name]) and name in note for note in format_notes(comparison))


def test_all_but_plain_patterns_are_described():
    variants = {
        "gpt2": "gpt2",
        "custom": TrainOptions("o200k", min_count=2),
        "function": lambda texts, vocab_size: bpe.train(texts, vocab_size),
        "pretrained": bpe.train(HINDI_LINES, 321),
    }
    comparison = probes.compare("sample:hi", variants, 300)
    plain_note, options_note, function_note, pretrained_note = (
        " ".join(describe_variant(comparison, variant)) for variant in comparison.variants
    )
    assert not plain_note
    assert "pattern o200k" in options_note and "min_count 2" in options_note
    assert "pattern cl100k+marks" in function_note and "not checked" in function_note
    assert "321" in pretrained_note
    assert "held-out" not in format_title(comparison)
