"""The tables of a comparison."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from probes.comparison import Comparison, Verdict
from probes.comparison.diagnostics import FREQUENT_WORD_COUNT, MARK_MEASURE_KEYS, ComparisonDiagnostics
from probes.comparison.model_results import ModelResult, ModelRow
from probes.comparison.result_rows import TokenRow
from probes.comparison.statistics import RENYI_ORDER, Interval
from probes.comparison.variants import Variant
from probes.measures.catalog import RARE_TOKEN_THRESHOLD
from probes.views.compare.summary import get_short_names, get_unit, has_training_shares
from probes.views.escaping import escape_token
from probes.views.formatting import MISSING_VALUE, format_count, format_number
from probes.views.report_blocks import Cell, Columns, Table, transpose_rows

MAX_UNSORTED_CORPORA = 8
MAX_WORD_LENGTH = 40
MIN_INTEGER_SHARE = 0.095  # A smaller share is shown with one decimal.
USAGE_DEFINITIONS = {
    "Rényi efficiency": f"Of order {RENYI_ORDER}. It is 1 if all tokens are equally frequent.",
    "Gini": "0 if the same content takes equally many tokens in every corpus. It needs --parallel.",
    "Unused": "Tokens that never occur in the encoded training text.",
    "Rare": f"Tokens that occur there fewer than {RARE_TOKEN_THRESHOLD} times, or never.",
}


def format_share(share: float | None) -> str:
    return f"{share:.0%}" if share and share >= MIN_INTEGER_SHARE else format_number(share, is_share=True)


def format_interval(interval: Interval | None) -> str:
    return "{:+.1f} to {:+.1f}".format(*interval) if interval else MISSING_VALUE


def format_change(row: TokenRow | ModelRow) -> Cell:
    style = str(row.verdict) if row.verdict in (Verdict.GAIN, Verdict.LOSS) else "plain"
    return Cell(f"{row.change_percent:+.1f}%", style)


def format_fertility(variant: Variant, row: TokenRow) -> str:
    is_undersized = not variant.has_fixed_size and 0 < (row.vocab_size_reached or 0) < (row.vocab_size or 0)
    lower_bound = MISSING_VALUE if row.chunks is None else f"{row.chunks / row.unit_count:.2f}"
    return f"{'†' * row.loses_text}{'*' * is_undersized}{row.tokens / row.unit_count:.2f} ({lower_bound})"


def format_word(word: str) -> Cell:
    return Cell(word if len(word) <= MAX_WORD_LENGTH else word[:MAX_WORD_LENGTH] + "…", "word")


# The heading and the formatter of each field of the diagnostics. A variant's name has no formatter.
FIELD_FORMATS: dict[str, tuple[str, Callable[[Any], str | Cell] | None]] = {
    "pattern": ("Variant", None),
    "vocabulary": ("Vocabulary", None),
    "corpus": ("Corpus", str),
    "detached_share": ("Marks detached", partial(format_number, is_share=True)),
    "grapheme_cut_share": ("Inside a grapheme", partial(format_number, is_share=True)),
    "vocalized_over_plain": ("Vocalized/plain", "{:.2f}×".format),
    "unused_token_count": ("Unused", format_number),
    "rare_token_count": ("Rare", format_number),
    "renyi_efficiency": ("Rényi efficiency", "{:.3f}".format),
    "gini": ("Gini", "{:.3f}".format),
    "count": ("Uses", format_number),
    "before": ("Tokens before", format_number),
    "after": ("Tokens after", format_number),
    "change_percent": ("Change", "{:+.2f}%".format),
    "word": ("Word", format_word),
    "token": ("Token", lambda token: format_word(escape_token(token.encode()))),
}


def sort_rows[AnyRow: TokenRow | ModelRow](rows: Sequence[AnyRow]) -> Sequence[AnyRow]:
    """Sort `rows` by change if there are more than MAX_UNSORTED_CORPORA, or else keep their order."""
    return sorted(rows, key=lambda row: row.change_percent) if len(rows) > MAX_UNSORTED_CORPORA else rows


def build_result_tables(comparison: Comparison) -> Iterator[Table]:
    """Yield a table per variant against the baseline, or one table if there is only the baseline."""
    short_names, (baseline, *other_variants) = get_short_names(comparison), comparison.variants
    unit, has_multiple_sizes = get_unit(comparison), len(comparison.vocab_sizes) > 1
    for variants in [[baseline, other_variant] for other_variant in other_variants] or [[baseline]]:
        corpora = [row.corpus for row in sort_rows(comparison.get_rows(variants[-1].name))]
        keys = list(product(corpora, comparison.vocab_sizes))
        rows = [comparison.row(variants[-1].name, *key) for key in keys]
        columns: Columns = [("Corpus", [row.corpus + " ‡" * (row.unit != unit) for row in rows])]
        if has_multiple_sizes:
            columns.append(("Size", [f"{vocab_size:,}" for _, vocab_size in keys]))
        for variant in variants:
            cells = [format_fertility(variant, comparison.row(variant.name, *key)) for key in keys]
            columns.append((short_names[variant.name], cells))
        if other_variants:
            columns += build_change_columns(rows)
        if other_variants and comparison.repeats > 1:
            columns.append(("Over repeats", [format_interval(row.change_range) for row in rows]))
        if has_training_shares(comparison):
            columns.append(("Share", [format_share(row.training_share) for row in rows]))
        caption = " against ".join(short_names[variant.name] for variant in reversed(variants))
        yield Table("", columns, label_count=1 + has_multiple_sizes, continuation_caption=caption)


def build_change_columns(rows: Sequence[TokenRow | ModelRow]) -> Columns:
    intervals = [format_interval(row.change_interval) for row in rows]
    return [("Change", list(map(format_change, rows))), ("95% interval", intervals)]


def build_model_tables(comparison: Comparison, model: ModelResult) -> Iterator[Table]:
    short_names, (baseline, *other_names) = get_short_names(comparison), model.rows_by_variant
    values = {(row.pattern, row.corpus): f"{row.bits_per_byte:.3f}" for row in model.rows}
    for names in [[baseline, other_name] for other_name in other_names] or [[baseline]]:
        rows = sort_rows(model.rows_by_variant[names[-1]])
        columns: Columns = [("Corpus", [row.corpus + " †" * bool(row.caveat) for row in rows])]
        columns += ((short_names[name], [values[name, row.corpus] for row in rows]) for name in names)
        columns += build_change_columns(rows) if other_names else []
        yield Table("Bits per byte of a small model on held-out text (lower is better)", columns)


def build_columns(comparison: Comparison, records: Sequence[object], *field_names: str) -> Columns:
    """Return a column for each of the `field_names` of `records`, formatted as FIELD_FORMATS says."""
    short_names = get_short_names(comparison)
    columns: Columns = []
    for field_name in field_names:
        heading = FIELD_FORMATS[field_name][0]
        format_value = FIELD_FORMATS[field_name][1] or (lambda name: short_names.get(name, name))
        values = (getattr(record, field_name) for record in records)
        cells = [MISSING_VALUE if value is None else format_value(value) for value in values]
        columns.append((heading, cells))
    return columns


def build_mark_table(comparison: ComparisonDiagnostics, note: str = "") -> Table:
    title = "Detached marks, token boundaries inside a grapheme, and the cost of vocalization"
    columns = build_columns(comparison, comparison.mark_probes, "corpus", "pattern", *MARK_MEASURE_KEYS)
    return Table(title, columns, label_count=2, note=note)


def build_detail_tables(comparison: ComparisonDiagnostics) -> Iterator[Table]:
    """Yield the diagnostic tables. Words go in the last column, since terminals differ on their width."""
    get_columns = partial(build_columns, comparison)
    columns = get_columns(comparison.evenness, "pattern", "renyi_efficiency", "gini")
    columns += get_columns(comparison.vocabulary_usage, "unused_token_count", "rare_token_count")
    yield Table("Vocabulary usage", columns, definitions=USAGE_DEFINITIONS)

    columns = get_columns(comparison.changed_words, "corpus", "pattern", "count", "before", "after", "word")
    note = f"Of each corpus's {FREQUENT_WORD_COUNT:,} most frequent words, each encoded after a space."
    yield Table("Words that changed most", columns, label_count=2, note=note, is_last_column_text=True)

    columns = get_columns(comparison.new_tokens, "pattern", "count", "token")
    yield Table("The most frequent tokens that the baseline lacks", columns, is_last_column_text=True)

    columns = get_columns(comparison.control, "vocabulary", "pattern", "corpus", "change_percent")
    note = "A new pattern only makes other merges possible. It takes training to learn them."
    yield Table("Control: another variant's pattern, without retraining", columns, label_count=3, note=note)


def build_provenance_table(comparison: Comparison) -> Table:
    rows: list[tuple[str, str, str | None]] = []
    for name, tokenizer in comparison.byte_level_tokenizers.items():
        normalizer = tokenizer.pretokenizer.normalizer
        rows.append((name, "Normalizer", json.dumps(normalizer) if normalizer else None))
        rows += ((name, "Pattern", stage) for stage in tokenizer.stages)
    for split_name, records in comparison.text_records.items():
        for record in records:
            label, count = f"{record['corpus']}, {split_name}", format_count(record["documents"], "document")
            rows.append((label, "Source", f"{count} of {record['source']}"))
            rows.append((label, "Documents' hash", record["sha256"]))
            rows.append((label, "File's hash", record["file_sha256"]))
    cells: list[list[str | Cell]] = [[name, key, Cell(value, "code")] for name, key, value in rows if value]
    note = "Hashes are SHA-256. That of the documents covers only those used here, one per line."
    return Table("", transpose_rows(["Name", "Field", "Value"], cells), 2, note, is_last_column_text=True)
