"""The summary and notes of a probe report: fixed templates filled from its rows."""

from collections.abc import Iterator
from operator import attrgetter

from probes.measures import ProbeResult
from probes.measures.results import TokenizerProbeResult
from probes.views.formatting import format_list


def format_summary(report: ProbeResult) -> Iterator[str]:
    """Yield one summary line for each tokenizer, without summing across texts."""
    for tokenizer_probes in report.tokenizers:
        if findings := " ".join(format_findings(report, tokenizer_probes)):
            yield f"{tokenizer_probes.name}: {findings}"


def format_findings(report: ProbeResult, tokenizer_probes: TokenizerProbeResult) -> Iterator[str]:
    text_count, reference_row = len(tokenizer_probes.fertility), tokenizer_probes.fertility[0]
    rows = [row for row in tokenizer_probes.fertility if not row.loses_text]
    if len(report.tokenizers) > 1 and rows:
        yield f"Fewest tokens on {sum(row.fewest_tokens for row in rows)} of {text_count} texts."
    if len(rows) < text_count:
        yield f"Loses text, and is not ranked, on {text_count - len(rows)} of {text_count}."
    if not reference_row.loses_text and (translation_rows := [row for row in rows[1:] if row.token_parity]):
        row = max(translation_rows, key=attrgetter("token_parity"))
        yield f"Highest token premium: {row.token_parity:.2f} ({row.corpus} against {reference_row.corpus})."
    elif spaced_rows := [row for row in rows if row.tokens_per_word]:
        row = max(spaced_rows, key=attrgetter("tokens_per_word"))
        yield f"Most tokens per word: {row.tokens_per_word:.2f} ({row.corpus})."
    if marked_rows := [row for row in rows if row.detached_share]:
        row = max(marked_rows, key=lambda row: row.marks - row.marks_fused)
        yield f"Most detached marks: {row.marks - row.marks_fused:,} of {row.marks:,} ({row.corpus})."


def format_notes(report: ProbeResult) -> Iterator[str]:
    for tokenizer_probes in report.tokenizers:
        yield from (f"{tokenizer_probes.name}: {note}" for note in tokenizer_probes.notes)
    first_probes = report.tokenizers[0]
    if unspaced_corpora := [row.corpus for row in first_probes.fertility if row.words is None]:
        yield f"Written without spaces, so no per-word figures: {format_list(unspaced_corpora)}."
    if first_probes.terms and first_probes.terms[0].plain is None:
        yield "These terms are misspelled without their marks, so there is no plain spelling to compare."
    if first_probes.discrimination and any(map(attrgetter("lossless"), report.tokenizers)):
        yield "A lossless tokenizer always distinguishes vowel pairs, so that is no sign of quality."
    if report.word_list is None:
        yield f"There is no built-in {report.script} word list. You can give your own with --terms."
    elif report.word_list_note:
        yield f"The word list: {report.word_list_note}"
    yield from (f"Text: {credit}" for credit in report.credits)
