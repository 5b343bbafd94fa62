"""Plot values by corpus and variant: a panel of curves for each corpus, above a row for each corpus."""

from collections.abc import Mapping, Sequence
from itertools import chain
from math import ceil, log
from typing import TYPE_CHECKING, Any, NamedTuple

import regex

from probes.views.escaping import LEFT_TO_RIGHT_MARK, escape_controls, isolate_line, measure_cell_width
from probes.views.matplotlib_figures import FONT_SIZE, GRAY, create_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLORS = ("#d95f02", "#2b83d6", "#1b9e77", "#c252b0", "#a6861d", "#7a6fe0", "#d6405f", "#2a9bb0", "#6f9a1f")
MARKERS = "os^Dvx+p<>"
LINE_STYLES = ("solid", "dashed", "dotted", "dashdot")
LOWER_BOUND_STYLE: dict[str, Any] = {"color": GRAY, "alpha": 0.4, "linewidth": 5, "solid_capstyle": "butt"}
MAX_CURVE_PANELS = 8
MAX_SINGLE_AXIS_ROWS = 24  # A taller panel repeats its x axis at the top.
MIN_TICK_DISTANCE = 0.3  # As a fraction of the x axis.
LINE_HEIGHT, PANEL_HEIGHT, MARKER_HEIGHT = 1.3 * FONT_SIZE, 135, 7  # In points.
LEGEND_WIDTH, LABEL_WIDTH = 44, 20  # In character cells.

type Styles = Mapping[str, dict[str, Any]]  # The arguments of Line2D, by variant.


class ChartPoint(NamedTuple):
    variant: str
    corpus: str
    value: float
    interval: tuple[float, ...] | None = None  # In the unit of `value`, as is `lower_bound`.
    lower_bound: float | None = None
    x: int = 0


def group_points(points: Sequence[ChartPoint], field_name: str) -> dict[str, list[ChartPoint]]:
    groups: dict[str, list[ChartPoint]] = {}
    for point in points:
        groups.setdefault(getattr(point, field_name), []).append(point)
    return groups


def get_style(index: int) -> dict[str, Any]:
    """Return the Line2D style of variant `index`. Unfilled markers keep coinciding points visible."""
    return {
        "color": COLORS[index % len(COLORS)],
        "marker": MARKERS[index % len(MARKERS)],
        "markersize": 4 + 1.5 * (index % 3),
        "markerfacecolor": "none",
        "linestyle": LINE_STYLES[index % len(LINE_STYLES)],
    }


def wrap_label(label: str, max_width: int) -> str:
    """Escape a user's `label` and wrap it to `max_width` cells, between words or else between graphemes."""
    lines = [""]
    for word in regex.findall(r"[^ _/+-]*[ _/+-]?", escape_controls(label)):
        for piece in [word] if measure_cell_width(word.rstrip()) <= max_width else regex.findall(r"\X", word):
            if measure_cell_width((lines[-1] + piece).rstrip()) > max_width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(isolate_line(line, LEFT_TO_RIGHT_MARK) for line in lines)


def plot_chart(
    variants: Sequence[str],
    corpora: list[str],
    row_panels: Mapping[str, Sequence[ChartPoint]],
    curves: Sequence[ChartPoint] = (),
    x_label: str = "",
    y_label: str = "",
) -> Figure:
    """Plot `curves` on axes `x_label` and `y_label`, above `row_panels` (keyed by axis label)."""
    from matplotlib.lines import Line2D

    styles = {variant: get_style(index) for index, variant in enumerate(variants)}
    legend = {wrap_label(variant, LEGEND_WIDTH): style for variant, style in styles.items() if variant}
    curve_panels, row_points = group_points(curves, "corpus"), list(chain(*row_panels.values()))
    if any(point.lower_bound for point in [*curves, *row_points]):
        legend["Lower bound"] = LOWER_BOUND_STYLE
    legend_columns = max(1, (LEGEND_WIDTH + 10) // (max(map(len, legend), default=0) + 5))
    legend_height = LINE_HEIGHT * ceil(sum(label.count("\n") + 1.2 for label in legend) / legend_columns)

    labels = {corpus: wrap_label(corpus, LABEL_WIDTH) for corpus in corpora}
    label_height = LINE_HEIGHT * max(label.count("\n") + 1 for label in labels.values())
    row_height = max(label_height + 2, MARKER_HEIGHT * (len(group_points(row_points, "variant")) + 1))
    grid_shape = ceil(len(curve_panels) / 2), min(len(curve_panels), 2)
    heights = [grid_shape[0] * (PANEL_HEIGHT + label_height)] if curves else []
    heights += [len(corpora) * row_height + 6 * LINE_HEIGHT] if row_panels else []

    with create_figure(f"{y_label or min(row_panels)} by corpus", legend_height + sum(heights)) as figure:
        handles = [Line2D([], [], **style) for style in legend.values()]
        figure.legend(handles, legend, loc="outside upper center", ncols=legend_columns)
        sections = figure.add_gridspec(len(heights), height_ratios=heights)
        grid = sections[0].subgridspec(*grid_shape) if curves else sections
        for index, (corpus, curve_points) in enumerate(curve_panels.items()):
            axes = figure.add_subplot(grid[index], title=labels[corpus])
            axes.set(xlabel=x_label * (index >= len(curve_panels) - 2), ylabel=y_label * (index % 2 == 0))
            draw_curves(axes, curve_points, styles)
        grid = sections[-1].subgridspec(1, len(row_panels)) if row_panels else sections
        for index, (axis_label, points) in enumerate(row_panels.items()):
            axes = figure.add_subplot(grid[index], xlabel=axis_label, yticks=[])
            if index == 0:
                axes.set_yticks(range(len(corpora)), labels.values())
            draw_rows(axes, points, styles, corpora, MARKER_HEIGHT / row_height)
    return figure


def draw_curves(axes: Axes, points: Sequence[ChartPoint], styles: Styles) -> None:
    """Draw one corpus. A variant with a single x, such as a pretrained tokenizer, is a horizontal line."""
    x_values: set[int] = set()
    for variant, curve in group_points(points, "variant").items():
        style = styles[variant]
        if lower_bound := curve[-1].lower_bound:
            axes.axhspan(0, lower_bound, color=GRAY, alpha=0.35 / len(styles), linewidth=0)
            axes.axhline(lower_bound, **style).set(marker="", linewidth=0.6)
        if curve[0].x == curve[-1].x:
            axes.axhline(curve[0].value, label=variant, **style).set(marker="")
            continue
        x_values.update(point.x for point in curve)
        axes.plot([point.x for point in curve], [point.value for point in curve], label=variant, **style)
        for point in curve:
            if point.interval:
                axes.plot([point.x] * 2, point.interval, color=style["color"], marker="_", markersize=3)
    ticks = select_ticks(sorted(x_values))
    axes.set_xscale("log")
    axes.set_xticks(ticks, map(format_tick, ticks))
    axes.minorticks_off()
    axes.margins(x=0.08, y=0.1)
    axes.set_ylim(bottom=0 if any(point.lower_bound for point in points) else None)
    axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    axes.grid(axis="y")


def select_ticks(x_values: Sequence[int]) -> list[int]:
    """Return the largest of the sorted `x_values`, and those others whose labels fit on a log axis."""
    ticks = [x_values[-1]]
    for x in reversed(x_values[:-1]):
        if log(ticks[-1] / x) >= MIN_TICK_DISTANCE * log(x_values[-1] / x_values[0]):
            ticks.append(x)
    return ticks[::-1]


def format_tick(x: int) -> str:
    """Format `x` in at most five characters, such as 4,096 or 16.4k, to fit MIN_TICK_DISTANCE."""
    from matplotlib.ticker import EngFormatter

    return f"{x:,}" if x < 10_000 else EngFormatter(sep="")(float(f"{x:.3g}"))


def draw_rows(
    axes: Axes, points: Sequence[ChartPoint], styles: Styles, corpora: list[str], variant_spacing: float
) -> None:
    """Draw a row per corpus, with variants `variant_spacing` (a fraction of the row height) apart."""
    points_by_variant = group_points(points, "variant")
    for index, (variant, series) in enumerate(points_by_variant.items()):
        offset, style = variant_spacing * (index - (len(points_by_variant) - 1) / 2), styles[variant]
        y_values = [corpora.index(point.corpus) + offset for point in series]
        for point, y in zip(series, y_values, strict=True):
            if point.lower_bound:
                axes.plot([0, point.lower_bound], [y, y], **LOWER_BOUND_STYLE)
            if point.interval:
                axes.plot(point.interval, [y, y], color=style["color"])
        (line,) = axes.plot([point.value for point in series], y_values, label=variant, **style)
        line.set_linestyle("")
    for row_index in range(1, len(corpora), 2):
        axes.axhspan(row_index - 0.5, row_index + 0.5, color=GRAY, alpha=0.08, linewidth=0)
    axes.axvline(0, color=GRAY, linewidth=1)
    axes.update_datalim([(1, 0)])  # The axis is never so short that a negligible change looks large.
    axes.set(ylim=(len(corpora) - 0.5, -0.5), xmargin=0.08)
    axes.locator_params(axis="x", steps=[1, 2, 5, 10])
    axes.grid(axis="x")
    axes.tick_params(left=False)
    if len(corpora) > MAX_SINGLE_AXIS_ROWS:
        axes.tick_params(labeltop=True)
        axes.set_title(axes.get_xlabel())
