import csv
from dataclasses import replace

import pytest

import probes
from probes.corpora import sample
from probes.views.compare.comparison_tables import build_result_tables
from probes.views.compare.serialization import render_csv

HINDI_LINES = list(sample()[1])
PATTERNS = ["cl100k", "cl100k+marks", "gpt2", "gpt2+marks", "o200k", r"\S+"]


def get_column(table, heading):
    return dict(table.columns)[heading]


def test_every_variant_and_size_has_interval():
    comparison = probes.compare(["sample:en", "sample:hi"], PATTERNS, [300, 400])
    for pattern, table in zip(PATTERNS[1:], build_result_tables(comparison), strict=True):
        rows = [row for row in comparison.rows if row.pattern == pattern]
        intervals = ["{:+.1f} to {:+.1f}".format(*row.change_interval) for row in rows]
        assert get_column(table, "95% interval") == intervals
        assert get_column(table, "Share") == [f"{row.training_share:.0%}" for row in rows]
        styles = [row.verdict if row.verdict in ("gain", "loss") else "plain" for row in rows]
        assert [cell.style for cell in get_column(table, "Change")] == styles


@pytest.mark.parametrize(("corpus_count", "is_sorted"), [(8, False), (9, True)])
def test_many_corpora_are_sorted_by_change(corpus_count, is_sorted):
    comparison = probes.compare(
        {f"part {index}": HINDI_LINES[index::corpus_count] for index in range(corpus_count)}, vocab_sizes=600
    )
    rows = comparison.get_rows("cl100k+marks")
    sorted_rows = sorted(rows, key=lambda row: row.change_percent)
    assert rows != sorted_rows
    (table,) = build_result_tables(comparison)
    assert get_column(table, "Corpus") == [row.corpus for row in (sorted_rows if is_sorted else rows)]


def test_undersized_vocabulary_and_lost_text_are_marked():
    comparison = probes.compare("sample:hi", "cl100k", [300, 30_000])
    comparison = replace(comparison, rows=(replace(comparison.rows[0], loses_text=True), comparison.rows[1]))
    (table,) = build_result_tables(comparison)
    assert [cell[0] for cell in get_column(table, "cl100k")] == ["†", "*"]


def test_unspaced_script_is_counted_per_character():
    comparison = probes.compare({"zh": ["今天天气很好", "天气不好"]}, vocab_sizes=256)
    (table,) = build_result_tables(comparison)
    assert (get_column(table, "Corpus"), get_column(table, "cl100k")[0][:4]) == (["zh"], "3.00")
    assert comparison.changed_words == []


def test_csv_escapes_formulas():
    comparison = probes.compare(
        {"=1+1": HINDI_LINES, "007": HINDI_LINES, "हिंदी": HINDI_LINES}, {"@a": "gpt2"}, 300
    )
    text = render_csv(comparison)
    assert text.startswith("\ufeff")
    records = csv.DictReader(text[1:].splitlines())
    assert [(row["pattern"], row["corpus"]) for row in records] == [
        ("'@a", label) for label in ("'=1+1", "'007", "हिंदी")
    ]


def test_unspaced_corpus_is_marked_among_others():
    comparison = probes.compare({"zh": ["今天天气很好", "天气不好"], "hi": HINDI_LINES}, vocab_sizes=256)
    assert get_column(next(build_result_tables(comparison)), "Corpus") == ["zh ‡", "hi"]
