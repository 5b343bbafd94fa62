"""Plot a comparison's token counts, and the bits per byte of its models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from probes.base.errors import InputError
from probes.comparison import Comparison, Verdict
from probes.comparison.model_results import ModelRow
from probes.comparison.result_rows import TokenRow
from probes.views.charts import MAX_CURVE_PANELS, ChartPoint, group_points, plot_chart
from probes.views.compare.summary import get_unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The last row of each curve, and its point.
type FinalPoints = Sequence[tuple[TokenRow | ModelRow, ChartPoint]]


def plot_comparison(comparison: Comparison) -> Figure:
    """Plot tokens per word against vocabulary size, and each variant's change at the largest size."""
    unit, baseline = get_unit(comparison), comparison.baseline_name
    labels = {name: format_variant_label(comparison.get_rows(name)) for name in comparison.tokenizers}

    def convert_row(row: TokenRow) -> ChartPoint:
        """Convert `row` to a point, scaling its percent interval by the baseline's value at that size."""
        baseline_value = comparison.row(baseline, row.corpus, row.vocab_size).tokens / row.unit_count
        interval = row.change_interval if row.verdict not in (None, Verdict.LOSES_TEXT) else None
        return ChartPoint(
            variant=labels[row.pattern],
            corpus=row.corpus if row.unit == unit else f"{row.corpus} (per char)",
            value=row.tokens / row.unit_count,
            interval=interval and tuple(baseline_value * (1 + percent / 100) for percent in interval),
            lower_bound=row.chunks and row.chunks / row.unit_count,
            x=row.vocab_size_reached or row.vocab_size or 0,  # A tokenizer may declare no size.
        )

    final_points = [(row, convert_row(row)) for name in labels for row in comparison.get_rows(name)]
    label_suffix = f" at {comparison.vocab_sizes[-1]:,}" * (len(comparison.vocab_sizes) > 1)
    curves = list(map(convert_row, comparison.rows))
    return plot_results(curves, final_points, "Vocabulary size", f"Tokens per {unit}", label_suffix)


def format_variant_label(rows: Sequence[TokenRow]) -> str:
    label = rows[0].pattern
    if rows[0].vocab_size_reached not in (rows[0].vocab_size, None):
        label += f" ({rows[0].vocab_size_reached:,} tokens)"
    return label + " (loses text)" * any(row.loses_text for row in rows)


def plot_model_curves(comparison: Comparison) -> Figure:
    """Plot bits per byte during training, and each variant's change after training."""
    if not comparison.model:
        raise InputError("This comparison trained no models. Run it with model=True.")
    rows = comparison.model.rows
    curves = [
        ChartPoint(row.pattern, row.corpus, bits, x=tokens) for row in rows for tokens, bits in row.curve
    ]
    final_points = [(row, ChartPoint(row.pattern, row.corpus, row.bits_per_byte)) for row in rows]
    return plot_results(curves, final_points, "Training tokens", "Bits per byte", " after training")


def plot_results(
    curves: Sequence[ChartPoint], final_points: FinalPoints, x_label: str, y_label: str, label_suffix: str
) -> Figure:
    """Draw the curves of a few corpora, or else the final values, and the changes that are comparable."""
    value_points = [point._replace(interval=None) for _, point in final_points]
    change_points = [
        ChartPoint(point.variant, point.corpus, row.change_percent, row.change_interval)
        for row, point in final_points
        if row.verdict not in (None, Verdict.LOSES_TEXT, Verdict.NOT_COMPARABLE)
    ]
    has_curves = len(group_points(curves, "corpus")) <= MAX_CURVE_PANELS and any(
        points[0].x != points[-1].x for points in group_points(curves, "variant").values()
    )
    panels = {} if has_curves else {y_label: value_points}
    if change_points:
        interval_label = ",\n95% interval" if any(point.interval for point in change_points) else ""
        panels[f"Change{label_suffix} (%){interval_label}"] = change_points
    last_changes = {point.corpus: point.value for point in change_points}
    corpora = sorted(group_points(curves, "corpus"), key=lambda corpus: last_changes.get(corpus, 0))
    variants = list(group_points(value_points, "variant"))
    return plot_chart(variants, corpora, panels, curves if has_curves else (), x_label, y_label)
