from dataclasses import replace

import pytest

import probes
from probes.base.errors import InputError
from probes.comparison import ModelOptions, Verdict
from probes.comparison.model_results import ModelResult, ModelRow
from probes.views.compare.charts import plot_comparison, plot_model_curves
from probes.views.html import render_blocks, render_document
from tests.probes.pages import find_layout_errors

VOCAB_SIZES = [300, 600, 1200]


@pytest.fixture(scope="module")
def sweep_comparison():
    return probes.compare(["sample:en", "sample:hi"], vocab_sizes=VOCAB_SIZES)


def get_line(axes, label):
    (line,) = (line for line in axes.lines if line.get_label() == label)
    return line


def get_row_labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def get_intervals(axes):
    return [
        tuple(line.get_xdata())
        for line in axes.lines
        if line.get_marker() == "None" and len(set(line.get_ydata())) == 1
    ]


def replicate_rows(sweep_comparison, corpora, variants):
    """Return a result in which each of `corpora` has the Hindi rows, and the other variants are equal."""
    rows = [
        replace(
            sweep_comparison.row("cl100k+marks" if index else "cl100k", "hi", vocab_size),
            corpus=corpus,
            pattern=variant,
        )
        for corpus in corpora
        for vocab_size in VOCAB_SIZES
        for index, variant in enumerate(variants)
    ]
    split = replace(sweep_comparison.split, evaluation=dict.fromkeys(corpora))
    variant_copies = tuple(replace(sweep_comparison.variants[0], name=variant) for variant in variants)
    return replace(sweep_comparison, rows=tuple(rows), variants=variant_copies, split=split)


def test_curves_lower_bounds_and_intervals_equal_the_rows(sweep_comparison):
    *panels, change_axes = plot_comparison(sweep_comparison).axes
    for axes, corpus in zip(panels, ["en", "hi"], strict=True):
        assert axes.get_title() == corpus
        for variant, lower_bound_patch in zip(["cl100k", "cl100k+marks"], axes.patches, strict=True):
            rows = [sweep_comparison.row(variant, corpus, vocab_size) for vocab_size in VOCAB_SIZES]
            assert list(get_line(axes, variant).get_xdata()) == VOCAB_SIZES
            assert get_line(axes, variant).get_ydata() == pytest.approx([row.tokens_per_word for row in rows])
            assert lower_bound_patch.get_height() == pytest.approx(rows[-1].chunks / rows[-1].words)
        error_bars = [line for line in axes.lines if line.get_marker() == "_"]
        for error_bar, vocab_size in zip(error_bars, VOCAB_SIZES, strict=True):
            baseline = sweep_comparison.row("cl100k", corpus, vocab_size).tokens_per_word
            interval = sweep_comparison.row("cl100k+marks", corpus, vocab_size).change_interval
            assert 100 * (error_bar.get_ydata() / baseline - 1) == pytest.approx(interval)

    assert get_row_labels(change_axes) == ["hi", "en"]  # Sorted by change.
    rows = [sweep_comparison.row("cl100k+marks", corpus) for corpus in ["en", "hi"]]
    english_y, hindi_y = change_axes.get_yticks()[::-1]
    expected_points = [[rows[0].change_percent, english_y], [rows[1].change_percent, hindi_y]]
    assert get_line(change_axes, "cl100k+marks").get_xydata().tolist() == expected_points
    assert get_intervals(change_axes) == [row.change_interval for row in rows]


def test_single_size_has_value_and_change_panels():
    comparison = probes.compare("sample:hi", vocab_sizes=600)
    value_axes, change_axes = plot_comparison(comparison).axes
    for row in comparison.rows:
        assert get_line(value_axes, row.pattern).get_xdata() == pytest.approx([row.tokens_per_word])
    assert get_intervals(value_axes) == [(0, row.chunks / row.words) for row in comparison.rows]
    assert get_intervals(change_axes) == [comparison.rows[1].change_interval]


def test_points_are_drawn_at_the_size_reached():
    comparison = probes.compare("sample:hi", ["cl100k"], [300, 30_000])
    size_reached = comparison.rows[-1].vocab_size_reached
    (axes,) = plot_comparison(comparison).axes
    assert size_reached < 30_000
    assert list(get_line(axes, f"cl100k ({size_reached:,} tokens)").get_xdata()) == [300, size_reached]


def test_pretrained_tokenizers_alone_have_no_curves(sweep_comparison):
    value_axes, _ = plot_comparison(probes.compare("sample:hi", sweep_comparison.tokenizers)).axes
    assert [line.get_label() for line in value_axes.lines if line.get_marker() != "None"] == [
        f"{name} (1,200 tokens)" for name in sweep_comparison.tokenizers
    ]


def test_variant_that_loses_text_is_labeled_and_has_no_change():
    comparison = probes.compare("sample:hi", vocab_sizes=300)
    lossy_row = replace(
        comparison.rows[1], loses_text=True, verdict=Verdict.LOSES_TEXT, vocab_size_reached=None
    )
    (value_axes,) = plot_comparison(replace(comparison, rows=(comparison.rows[0], lossy_row))).axes
    assert list(get_line(value_axes, "cl100k+marks (loses text)").get_xdata()) == [lossy_row.tokens_per_word]


def test_script_without_spaces_is_plotted_per_character():
    value_axes, change_axes = plot_comparison(
        probes.compare({"zh": ["今天天气很好", "天气不好"]}, vocab_sizes=256)
    ).axes
    assert value_axes.get_xlabel() == "Tokens per character"
    assert list(get_line(value_axes, "cl100k").get_xdata()) == [3]
    assert not get_intervals(change_axes)


def test_coinciding_curves_keep_their_points_and_differ_in_style(sweep_comparison):
    variants = [f"variant {index}" for index in range(9)]
    axes = plot_comparison(replicate_rows(sweep_comparison, ["hi"], variants)).axes[0]
    lines = [get_line(axes, variant) for variant in variants]
    assert len({line.get_xydata().tobytes() for line in lines[1:]}) == 1
    assert len({line.get_marker() for line in lines}) == len({line.get_color() for line in lines}) == 9
    assert {line.get_markerfacecolor() for line in lines} == {"none"}


def attach_model_result(sweep_comparison, rows):
    return replace(sweep_comparison, model=ModelResult(tuple(rows), ModelOptions(), 400, 1000, (), False))


def build_model_row(variant, corpus, curve, verdict):
    return ModelRow(variant, corpus, 2.0, -3.0, (-5, -1), curve, None, (-4.0, -2.0), verdict, 400, 900)


@pytest.mark.parametrize("token_count", [4096, 80_384, 699_904, 4_000_000])
def test_model_tick_labels_do_not_overlap(browser, sweep_comparison, token_count):
    curve = tuple((round(token_count / divisor), 3.0 + divisor) for divisor in (7.85, 4, 2, 1))
    variants = {"base": None, "other": Verdict.GAIN}
    rows = [build_model_row(name, corpus, curve, variants[name]) for corpus in "ab" for name in variants]
    with browser.new_page() as page:
        page.set_content(
            render_document(
                "Chart", render_blocks([plot_model_curves(attach_model_result(sweep_comparison, rows))])
            )
        )
        assert find_layout_errors(page, 390) == []


def test_model_figure_has_each_curve_and_only_comparable_changes(sweep_comparison):
    verdicts = {"base": None, "comparable": Verdict.GAIN, "incomparable": Verdict.NOT_COMPARABLE}
    rows = [
        build_model_row(variant, "hi", ((100 * scale, 3.0), (400 * scale, 2.1)), verdict)
        for scale, (variant, verdict) in enumerate(verdicts.items(), 1)
    ]
    curve_axes, change_axes = plot_model_curves(attach_model_result(sweep_comparison, rows)).axes
    for row in rows:
        assert get_line(curve_axes, row.pattern).get_xydata().tolist() == list(map(list, row.curve))
    assert [line.get_label() for line in change_axes.lines if line.get_marker() != "None"] == ["comparable"]
    assert get_intervals(change_axes) == [(-4.0, -2.0)]


def test_model_figure_requires_models(sweep_comparison):
    with pytest.raises(InputError):
        plot_model_curves(sweep_comparison)


@pytest.mark.parametrize(("corpus_count", "variant_count"), [(1, 1), (2, 2), (6, 9), (128, 3)])
def test_labels_have_no_layout_errors_in_narrow_viewport(
    browser, sweep_comparison, corpus_count, variant_count
):
    stems = ["हिन्दी किताबें", "نص عربي", "a long label, " * 3, "en"]
    corpora = [f"{stems[index % 4]} {index}" for index in range(corpus_count)]
    variants = [r"[\p{L}\p{M}]+|" * index + "cl100k" for index in range(variant_count)]
    figure = plot_comparison(replicate_rows(sweep_comparison, corpora, variants))
    with browser.new_page() as page:
        page.set_content(render_document("Chart", render_blocks([figure])))
        assert page.locator("svg text").count() > corpus_count
        assert find_layout_errors(page, 390) == []
