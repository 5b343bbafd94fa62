import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pytest

from probes.base.errors import InputError
from probes.views import matplotlib_figures
from probes.views.charts import ChartPoint, plot_chart, wrap_label
from probes.views.html import render_document
from probes.views.matplotlib_figures import render_figure, render_inline_svg, save_figure
from tests.probes.pages import run_poppler
from tests.support import ROOT, skip_or_fail

SIGNATURES = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF"}


def plot_chart_with_label(label="en"):
    """Return a figure in which `label` names both a variant and a corpus."""
    curves = [ChartPoint(variant, label, 900 / x, x=x) for variant in ("base", label) for x in (300, 600)]
    return plot_chart(
        ["base", label], [label], {"Final": curves[1::2]}, curves, "Vocabulary size", "Tokens per word"
    )


@pytest.mark.parametrize("extension", ["svg", "png", "pdf", "PNG"])
def test_saved_file_is_reproducible_and_names_its_creator(extension, tmp_path):
    figure, contents = plot_chart_with_label(), []
    for index, source in enumerate([figure, figure, plot_chart_with_label()]):
        save_figure(source, tmp_path / f"{index}.{extension}")
        contents.append((tmp_path / f"{index}.{extension}").read_bytes())
    assert contents[0] == contents[1] == contents[2]
    assert contents[0].startswith(SIGNATURES[extension.lower()])
    assert b"/Creator (bpelab)" in contents[0] if extension == "pdf" else b"bpelab" in contents[0][:2000]
    assert b"CreationDate" not in contents[0] and b"dc:date" not in contents[0]


def test_page_names_its_generator():
    assert '<meta name="generator" content="bpelab">' in render_document("Title", "").partition("</head>")[0]


@pytest.mark.parametrize("file_name", ["chart.jpg", "chart"])
def test_unknown_extension_leaves_existing_file_unchanged(file_name, tmp_path):
    (tmp_path / file_name).write_text("original")
    with pytest.raises(InputError, match=file_name):
        save_figure(plot_chart_with_label(), tmp_path / file_name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["original"]


@pytest.mark.parametrize(
    "label", ["$x^2$", r"\S+$|\frac$", "_private", "<b>&amp;</b>", "<style></style>", "a  b"]
)
def test_labels_stay_literal_text(label):
    figure = plot_chart_with_label(label)
    svg = ElementTree.fromstring(render_inline_svg(figure))
    assert [text.text for text in svg.findall(".//{*}text")].count(label) == 3  # Legend, panel and row.
    assert not svg.findall(".//{*}style")
    pdf_text = run_poppler("pdftotext", "-", "-", pdf=render_figure(figure, "pdf")).decode()
    assert label.replace(" ", "") in pdf_text.replace(" ", "")


def test_control_characters_are_escaped():
    svg = ElementTree.fromstring(render_inline_svg(plot_chart_with_label("a\x1b\n\u202e")))
    assert r"a\x1b\n\u202e" in svg.itertext()


def test_wrap_label_keeps_every_grapheme():
    label = "a long label " + "कि" * 20
    lines = wrap_label(label, 10).split("\n")
    assert "".join(lines) == label
    assert all(len(line.rstrip()) <= 10 and not line.startswith("ि") for line in lines)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", ["हिन्दी", "عربي", "தமிழ்"])
def test_png_uses_a_font_that_covers_the_label(label, caplog):
    if matplotlib_figures.find_font(label) == matplotlib_figures.PLACEHOLDER_FONT:
        skip_or_fail(f"needs a font for {label}")
    render_figure(plot_chart_with_label(label), "png")
    assert not caplog.records


@pytest.mark.filterwarnings("error")
def test_missing_font_is_reported_for_png_but_not_svg(caplog, monkeypatch):
    monkeypatch.setattr(matplotlib_figures, "find_font", lambda word: matplotlib_figures.PLACEHOLDER_FONT)
    figure = plot_chart_with_label("हिन्दी")
    assert "हिन्दी" in render_inline_svg(figure)
    assert not caplog.records
    render_figure(figure, "png")
    assert [record.args for record in caplog.records] == [("हिन्दी", "PNG")]


def test_threads_render_equal_svg_without_changing_rcparams():
    original_rc_params = matplotlib.rcParams.copy()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: render_inline_svg(plot_chart_with_label()), range(4)))) == 1
    assert dict.__eq__(matplotlib.rcParams, original_rc_params)


def test_matplotlib_is_imported_only_for_drawing_and_pyplot_never():
    code = """
import sys, probes
from probes.views.matplotlib_figures import render_inline_svg
from probes.views.compare.charts import plot_comparison
result = probes.compare("sample:hi", vocab_sizes=256)
str(result)
assert "matplotlib" not in sys.modules
render_inline_svg(plot_comparison(result))
assert "matplotlib" in sys.modules and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_pdf_embeds_truetype_fonts():
    fonts = run_poppler("pdffonts", "-", pdf=render_figure(plot_chart_with_label("عربي"), "pdf")).decode()
    assert "TrueType" in fonts and "Type 3" not in fonts
