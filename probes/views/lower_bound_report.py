"""The summary, table and chart of a survey of lower bounds."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from probes.checks.lower_bound_survey import MIN_EFFECT, LowerBound
from probes.checks.pattern_check import PatternCheckResult
from probes.views.charts import ChartPoint, plot_chart
from probes.views.formatting import format_list, format_number
from probes.views.report_blocks import Block, Cell, Columns, Heading, PageBlock, Paragraph, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_UNFILTERED_ROWS = 12  # With more corpora, the terminal and the chart omit the unaffected ones.


def build_terminal_survey(check: PatternCheckResult) -> list[Block]:
    rows = check.lower_bounds
    return [build_table("Lower bounds", select_main_rows(rows)), *build_summary(rows)] if rows else []


def build_page_survey(check: PatternCheckResult) -> list[PageBlock]:
    if not (rows := check.lower_bounds):
        return []
    credits = (Paragraph(f"Text: {credit}", "note") for credit in check.credits)
    return [Heading("Lower bounds"), *build_summary(rows), plot_survey(rows), build_table("", rows), *credits]


def select_main_rows(rows: Sequence[LowerBound]) -> Sequence[LowerBound]:
    """Of many corpora, return the affected ones or, if there are none, those with the largest effects."""
    affected_rows = [row for row in rows if row.is_affected]
    return affected_rows if affected_rows and len(rows) > MAX_UNFILTERED_ROWS else rows[:MAX_UNFILTERED_ROWS]


def format_effect(row: LowerBound) -> str:
    if row.ratio is None:
        return format_number(row.effect_size, is_share=True)
    return f"{row.effect_size:+z.1%}" if row.effect_size else "0"


def build_summary(rows: Sequence[LowerBound]) -> Iterator[Paragraph]:
    unaffected_rows = sorted((row for row in rows if not row.is_affected), key=lambda row: row.effect_size)
    decrease_count = sum(row.is_affected and row.effect_size < 0 for row in rows)
    increase_count = len(rows) - len(unaffected_rows) - decrease_count
    if rows[0].ratio is None:
        summary = f"More than {MIN_EFFECT:.0%} of the chunk boundaries are inside a grapheme for "
        summary += f"{increase_count:,} of {len(rows):,} corpora."
    else:
        summary = f"From A to B, the lower bound falls by more than {MIN_EFFECT:.0%} for {decrease_count:,} "
        summary += f"of {len(rows):,} corpora, and rises by more than {MIN_EFFECT:.0%} "
        summary += f"for {increase_count:,}."
    if unaffected_rows and len(rows) > MAX_UNFILTERED_ROWS:
        minimum, maximum = format_effect(unaffected_rows[0]), format_effect(unaffected_rows[-1])
        summary += f" For the other {len(unaffected_rows):,}, the range is {minimum} to {maximum}."
    yield Paragraph(summary, "finding")
    if labels := [row.corpus for row in rows if row.decomposed]:
        reason = "Accents are separate marks there, and Hangul syllables are separate jamo"
        note = f"{reason}, so the same text in NFC may give another result."
        yield Paragraph(f"Decomposed (NFD), wholly or in part: {format_list(labels)}. {note}", "note")
    yield from (Paragraph(f"{row.corpus}: {row.note}.", "note") for row in rows if row.note)


def format_label(row: LowerBound) -> str:
    return (f"{row.language} ({row.corpus})" if row.language else row.corpus) + ", NFD" * row.decomposed


def build_table(title: str, rows: Sequence[LowerBound]) -> Table:
    styles = [("gain" if row.effect_size < 0 else "loss") if row.is_affected else "plain" for row in rows]
    effects = list(map(Cell, map(format_effect, rows), styles, strict=True))
    counts = [format_number(row.chunk_count) for row in rows]
    columns: Columns = [("Corpus", list(map(format_label, rows))), ("Script", [row.script for row in rows])]
    if rows[0].ratio is None:
        columns += [("Chunks", counts), ("Inside a grapheme", effects)]
    else:
        other_counts = [format_number(row.other_chunk_count) for row in rows]
        ratios = [format_number(row.ratio) for row in rows]
        columns += [("Chunks A", counts), ("Chunks B", other_counts), ("A / B", ratios), ("Change", effects)]
    note = "Each chunk needs at least one token, so the chunk count is a lower bound for any vocabulary."
    return Table(title, columns, label_count=2, note=note)


def plot_survey(rows: Sequence[LowerBound]) -> Figure:
    """Plot the effect on each corpus in `rows` as a line from zero."""
    effects = {format_label(row): 100 * row.effect_size for row in select_main_rows(rows)}
    points = [ChartPoint("", label, effect, interval=(0, effect)) for label, effect in effects.items()]
    axis_label = "Boundaries in a grapheme (%)" if rows[0].ratio is None else "Change in chunks, A to B (%)"
    return plot_chart([""], list(effects), {axis_label: points})
