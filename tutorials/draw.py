"""Draw token rows and bar charts as SVG, with an opaque background for dark themes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from probes.views.escaping import escape_token

TEXT_COLOR, BACKGROUND_COLOR, BORDER_COLOR = "#1f2328", "#fbfaf7", "#8c959f"
FILL_COLORS = ("#a8d5f2", "#f9d28c", "#dcdcdc")  # Blue, orange and gray are color-blind safe.
MARGIN, TITLE_HEIGHT, CHARACTER_WIDTH, MAX_BAR_WIDTH = 16, 46, 8, 340


@dataclass(frozen=True)
class SvgFigure:
    """An SVG image that Jupyter renders inline. Outside Jupyter, write `svg` to a file to view it."""

    title: str
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


def rows(
    title: str,
    tokens_by_label: Mapping[str, Sequence[str | bytes]],
    byte_width: int = 30,
    *,
    mark_new: bool = False,
) -> SvgFigure:
    """Draw a row of boxes for each label. A box is `byte_width` pixels wide per byte of its token.

    Fill colors alternate. If `mark_new` is true, only the boxes that occur in no earlier row are orange.
    """
    left_x = right_x = compute_label_width(tokens_by_label)
    svg_elements, drawn_boxes, y = [], set(), TITLE_HEIGHT
    for label, tokens in tokens_by_label.items():
        svg_elements.append(render_text(left_x - 10, y + 22, label, "end"))
        x = left_x
        for index, token in enumerate(tokens):
            token_bytes = token.encode() if isinstance(token, str) else token
            width = byte_width * len(token_bytes)
            is_new = y > TITLE_HEIGHT and (x, width) not in drawn_boxes
            drawn_boxes.add((x, width))
            fill_color = FILL_COLORS[is_new if mark_new else index % 2]
            svg_elements.append(render_box(x + 1, y, width - 2, 34, fill_color))
            svg_elements.append(render_text(x + width / 2, y + 23, format_token(token_bytes), "middle", 16))
            x += width
        right_x, y = max(right_x, x), y + 40
    return build_figure(title, svg_elements, right_x, y)


def bars(title: str, groups: Mapping[str, Mapping[str, float]], number_format: str = ",") -> SvgFigure:
    """Draw a bar chart of `groups`, which maps each group's label to a value for each series name."""
    left_x = compute_label_width(groups)
    max_value = max(max(values_by_series.values(), default=0) for values_by_series in groups.values())
    svg_elements, right_x, y = [], left_x, TITLE_HEIGHT
    for label, values_by_series in groups.items():
        svg_elements.append(render_text(left_x - 10, y + 15, label, "end"))
        for index, (series_name, bar_value) in enumerate(values_by_series.items()):
            width = max(1, round(MAX_BAR_WIDTH * bar_value / max_value))
            caption = f"{bar_value:{number_format}} ({series_name})"
            svg_elements.append(render_box(left_x, y, width, 20, FILL_COLORS[index % len(FILL_COLORS)]))
            svg_elements.append(render_text(left_x + width + 6, y + 15, caption, "start", 13))
            right_x, y = max(right_x, left_x + width + 6 + CHARACTER_WIDTH * len(caption)), y + 23
        y += 9
    return build_figure(title, svg_elements, right_x, y - 6)


def format_token(token_bytes: bytes) -> str:
    try:
        token_bytes.decode()
    except UnicodeDecodeError:
        return token_bytes.hex(" ").upper()
    return escape_token(token_bytes)


def compute_label_width(labels: Iterable[str]) -> int:
    return MARGIN + CHARACTER_WIDTH * max(map(len, labels)) + 10


def render_box(x: int, y: int, width: int, height: int, fill_color: str) -> str:
    geometry = f'x="{x}" y="{y}" width="{width}" height="{height}" rx="3"'
    return f'<rect {geometry} fill="{fill_color}" stroke="{BORDER_COLOR}"/>'


def render_text(x: float, y: int, content: str, anchor: str, font_size: int = 14) -> str:
    return f'<text x="{x:g}" y="{y}" text-anchor="{anchor}" font-size="{font_size}">{escape(content)}</text>'


def build_figure(title: str, svg_elements: list[str], right_x: int, bottom_y: int) -> SvgFigure:
    width, height = max(right_x, MARGIN + CHARACTER_WIDTH * len(title)) + MARGIN, bottom_y + 10
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" fill="{TEXT_COLOR}" role="img">',
        f"<title>{escape(title)}</title>",
        render_box(0, 0, width, height, BACKGROUND_COLOR),
        render_text(MARGIN, 28, title, "start", 15),
        *svg_elements,
        "</svg>\n",
    ]
    return SvgFigure(title, "\n".join(lines))
