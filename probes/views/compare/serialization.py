"""Convert a comparison to JSON values and to CSV."""

import csv
import io
from copy import deepcopy
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from probes.comparison import Comparison
from probes.comparison.diagnostics import ComparisonDiagnostics

DIAGNOSTIC_KEYS = ("mark_probes", "grapheme_cuts", "evenness", "new_tokens", "changed_words", "control")


def build_json_report(comparison: ComparisonDiagnostics, include_probes: bool) -> dict[str, Any]:
    """Return the report that docs/compare.md describes. A word list or segmentations also add the probes."""
    keys = "rows", "summary", "vocabulary_usage", *DIAGNOSTIC_KEYS
    records = {key: getattr(comparison, key) for key in keys}
    report: dict[str, Any] = {"variants": [], "patterns": {}, "normalizers": {}}
    if model := comparison.model:
        records |= {"model": model.rows, "model_summary": comparison.model_summary}
        report["model_method"] = asdict(model.options) | {
            "tokens_asked": model.requested_token_count,
            "parameters": model.parameter_count,
            "left_out": model.excluded_variants,
        }
    if include_probes or comparison.word_list or comparison.segmentations:
        report["probes"] = comparison.probes.to_dict()
    for variant, (name, tokenizer) in zip(comparison.variants, comparison.tokenizers.items(), strict=True):
        description = {"pattern": name, "kind": variant.kind, "settings": variant.get_settings()}
        report["variants"].append(description | {"random": name in comparison.stochastic_variants})
        report["patterns"][name] = getattr(tokenizer, "pattern", None)
    for name, tokenizer in comparison.byte_level_tokenizers.items():
        report["normalizers"][name] = tokenizer.pretokenizer.normalizer
    return {
        **{key: [deepcopy(vars(record)) for record in values] for key, values in records.items()},
        **comparison.text_records,
        **report,
        "dropped_lines": comparison.split.dropped_line_counts if comparison.has_trained_variants else {},
        "parallel": comparison.split.is_parallel,
        "seed": comparison.split.seed,
        "version": version("bpelab"),
        **{key: getattr(comparison, key) for key in ("vocabulary_by_script", "mix", "repeats", "command")},
    }


def render_csv(comparison: Comparison) -> str:
    """Return the rows of `comparison` as CSV, with a low and a high column for each interval or range."""
    records = [asdict(row) for row in comparison.rows]
    for record in records:
        for key in ("change_interval", "change_range"):
            record[f"{key}_low"], record[f"{key}_high"] = record.pop(key) or (None, None)
        for key in ("pattern", "corpus"):  # A spreadsheet would evaluate "=1+1" and "007".
            record[key] = record[key] if record[key][:1].isalpha() else f"'{record[key]}"
    file = io.StringIO()
    csv.writer(file).writerows([list(records[0]), *(record.values() for record in records)])
    text = file.getvalue()
    return text if text.isascii() else "\ufeff" + text  # Excel needs the byte order mark.
