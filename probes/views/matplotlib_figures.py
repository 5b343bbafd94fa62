"""Create, save and embed matplotlib figures. Only the commands that draw a chart import matplotlib."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from io import BytesIO
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

import regex

from bpe.formats.output_files import atomic_write
from probes.base.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# In points. A figure is as wide as a paper's text, and a 390 px screen shows its labels at 10 px or more.
FIGURE_WIDTH, FONT_SIZE = 360, 10.5
GRAY = "#808791"  # A mid-tone, which is visible on light and dark backgrounds.
PLACEHOLDER_FONT = "Last Resort High-Efficiency"  # Ships with matplotlib, and has a box for every character.
RC_PARAMS: dict[Any, Any] = {
    **{"font.size": FONT_SIZE, "axes.titlesize": FONT_SIZE, "font.sans-serif": ["DejaVu Sans", "Arial"]},
    **{"text.parse_math": False, "text.usetex": False},  # Labels are user text.
    **{"axes.facecolor": "none", "axes.spines.top": False, "axes.spines.right": False, "grid.alpha": 0.2},
    **dict.fromkeys(["axes.edgecolor", "grid.color", "xtick.color", "ytick.color"], GRAY),
    **dict.fromkeys(["xtick.labelcolor", "ytick.labelcolor"], "black"),
    **{"legend.frameon": False, "legend.columnspacing": 1, "legend.labelspacing": 0.3},
    **{"figure.constrained_layout.h_pad": 0.07, "figure.constrained_layout.wspace": 0.06},
    "svg.fonttype": "none",  # Labels stay text, which the viewer shapes with its own fonts.
    "svg.hashsalt": "bpelab",  # With this, and no date in METADATA, equal figures give equal files.
    "pdf.fonttype": 42,  # TrueType. Some publishers reject the default, Type 3.
}
RC_LOCK = RLock()  # All threads share matplotlib's rcParams.
METADATA: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


@contextmanager
def create_figure(title: str, height: float) -> Iterator[Figure]:
    """Yield an empty figure of `height` points, and lay it out on exit. `title` is its alternative text."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.text import Text
    from matplotlib.transforms import Bbox

    with RC_LOCK, rc_context(RC_PARAMS):
        figure = Figure(figsize=(FIGURE_WIDTH / 72, height / 72), layout="constrained", label=title)
        figure.patch.set_gid("background")
        # Jupyter displays a plain Figure only after pyplot has been used.
        vars(figure)["_repr_png_"] = partial(render_figure, figure, "png", dpi=120)
        yield figure
        for text in figure.findobj(Text):
            fonts = map(find_font, regex.findall(r"[^\p{ASCII}\p{Cf}]+", text.get_text()))
            text.set_fontfamily(["sans-serif", *sorted(fonts, key=lambda font: font == PLACEHOLDER_FONT)])
        # The solver's results vary in their last digits, so they are computed once and rounded.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for axes in figure.axes:
            axes.set_position(Bbox(axes.get_position().get_points().round(7)))


@lru_cache(maxsize=1024)
def find_font(word: str) -> str:
    """Return an installed font family that has every character of `word`, preferring sans-serif ones."""
    from matplotlib.font_manager import fontManager, get_font

    regular_fonts = (font for font in fontManager.ttflist if (font.weight, font.style) == (400, "normal"))
    paths = {font.name: font.fname for font in regular_fonts if font.name != PLACEHOLDER_FONT}
    for family in sorted(paths, key=lambda name: ("Sans" not in name, name)):
        # matplotlib's cached font list may include an uninstalled font.
        if Path(paths[family]).exists() and all(map(get_font(paths[family]).get_char_index, map(ord, word))):
            return family
    return PLACEHOLDER_FONT


def get_figure_format(path: str | PathLike[str]) -> str:
    """Return "svg", "png" or "pdf", from the extension of `path`."""
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in METADATA:
        raise InputError(f"A chart's path must end in .svg, .png or .pdf, got {str(path)!r}.")
    return file_format


def render_figure(figure: Figure, file_format: str, dpi: int = 200) -> bytes:
    from matplotlib import rc_context
    from matplotlib.text import Text

    labels = [text.get_text() for text in figure.findobj(Text) if PLACEHOLDER_FONT in text.get_fontfamily()]
    if labels and file_format != "svg":
        message = "No installed font covers the label %r, so the %s shows boxes. SVG uses the viewer's fonts."
        logging.getLogger(__name__).warning(message, labels[0].replace("\n", ""), file_format.upper())
    # The creator identifies the file as an earlier output, which a command may overwrite.
    metadata, buffer = {"Creator": "bpelab", "Title": figure.get_label(), **METADATA[file_format]}, BytesIO()
    with RC_LOCK, rc_context(RC_PARAMS):
        figure.savefig(buffer, format=file_format, dpi=dpi, metadata=metadata)
    return buffer.getvalue()


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """Write `figure` atomically as SVG, PNG or PDF, according to the extension of `path`."""
    data = render_figure(figure, get_figure_format(path))
    with atomic_write(path) as file:
        file.write(data)


def render_inline_svg(figure: Figure) -> str:
    """Return an <svg> element for a page. report.css scales it and gives it the page's colors."""
    svg = render_figure(figure, "svg").decode()
    # Drop the XML prolog, the metadata, and a style rule that would apply to the whole page.
    svg = regex.sub(r"(?s)<(metadata|style)\b.*?</\1>", "", svg.partition("<svg ")[2])
    return f'<svg class="chart" role="img" {svg}'
