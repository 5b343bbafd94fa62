"""Arrange the blocks of a comparison for a terminal and for a page."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import chain

from probes.comparison import Comparison
from probes.comparison.diagnostics import ComparisonDiagnostics
from probes.comparison.example_word import find_example
from probes.comparison.statistics import RESAMPLE_COUNT
from probes.views import probe
from probes.views.compare import comparison_tables as tables
from probes.views.compare import summary
from probes.views.compare.charts import plot_comparison, plot_model_curves
from probes.views.compare.summary import build_summaries
from probes.views.report_blocks import Block, Heading, PageBlock, Paragraph, Section, TokenExample
from probes.views.token_layout import build_layout

MAX_EXPANDED_ROWS = 8  # With more rows, the long sections of a page start collapsed.
PROBES_TITLE = "All probes of the evaluated text"
GLOSSED_WORDS = {  # By corpus source.
    "sample:hi": ("पानी", "Hindi pānī, “water”"),
    "sample:ar_vocalized": ("الْمَدِينَةِ", "Arabic al-madīnati, “the city”"),
}
MARKS_NOTE = (
    "Lower is better. A mark is detached if its letter is in another token. A grapheme is a letter with its "
    "marks. The cost of vocalization is the text's tokens divided by its tokens without marks, in scripts "
    "where marks are optional."
)


def build_terminal_report(comparison: ComparisonDiagnostics, show_details: bool = False) -> Iterator[Block]:
    """Yield the blocks of the terminal report, with the summaries last so that they stay on screen."""
    yield from build_results(comparison)
    yield tables.build_mark_table(comparison)
    yield from build_terminal_examples(comparison)
    yield from build_model_results(comparison)
    if show_details:
        yield from tables.build_detail_tables(comparison)
    if show_details or comparison.word_list or comparison.segmentations:
        yield Heading(PROBES_TITLE)
        yield from probe.build_terminal_report(comparison.probes, include_details=bool(comparison.word_list))
    yield from build_summaries(comparison, comparison.summary, "tokens")
    yield from build_summaries(comparison, comparison.model_summary, "bits per byte")


def build_page_report(comparison: ComparisonDiagnostics) -> Iterator[PageBlock]:
    yield build_page_example(comparison)
    mark_table = tables.build_mark_table(comparison, MARKS_NOTE)
    yield Section("Result", [*build_overview(comparison), plot_comparison(comparison), mark_table])
    if comparison.model:
        summaries = build_summaries(comparison, comparison.model_summary, "bits per byte")
        model_results, figure = build_model_results(comparison), plot_model_curves(comparison)
        yield Section("Effect on a language model", [*summaries, *model_results, figure])
    is_collapsed = len(comparison.rows) > MAX_EXPANDED_ROWS
    title_suffix = f" at vocabulary size {comparison.vocab_sizes[-1]:,}" * (len(comparison.vocab_sizes) > 1)
    yield Section(f"Details{title_suffix}", tables.build_detail_tables(comparison), is_collapsed)
    yield Section(PROBES_TITLE, probe.build_page_report(comparison.probes), is_collapsed)
    yield Section("Method", build_method(comparison))
    yield Section("Patterns and texts", [tables.build_provenance_table(comparison)], is_collapsed)


def build_overview(comparison: Comparison) -> list[Block]:
    """Return the summaries and result tables of `comparison`, for the page and the playground."""
    return [*build_summaries(comparison, comparison.summary, "tokens"), *build_results(comparison)]


def build_results(comparison: Comparison) -> list[Block]:
    notes = (Paragraph(note, "note") for note in summary.format_notes(comparison))
    return [Heading(summary.format_title(comparison)), *tables.build_result_tables(comparison), *notes]


def build_model_results(comparison: Comparison) -> Iterator[Block]:
    if model := comparison.model:
        yield from tables.build_model_tables(comparison, model)
        yield from (Paragraph(note, "note") for note in summary.format_model_notes(comparison, model))


def build_token_example(comparison: Comparison, caption: str, word: str, names: Iterable[str]) -> Block:
    """Show the tokens of `word`, after a space, under the variants `names`."""
    short_names = summary.get_short_names(comparison)
    tokenizers = {short_names[name]: comparison.tokenizers[name] for name in names}
    return TokenExample(caption, build_layout(tokenizers, " " + word))


def build_terminal_examples(comparison: Comparison) -> Iterator[Block]:
    """Show a glossed word of each sample corpus with marks, or else the comparison's example word."""
    sources = {origin.source for origin in comparison.split.evaluation_origins.values()}
    glosses = dict(GLOSSED_WORDS[source] for source in GLOSSED_WORDS if source in sources)
    if not glosses and (example := find_example(comparison)):
        glosses = {example.word: f"an example from the corpus {example.corpus}"}
    for word, gloss in glosses.items() if comparison.byte_level_tokenizers else ():
        yield build_token_example(comparison, f"{word} ({gloss})", word, comparison.byte_level_tokenizers)


def build_page_example(comparison: Comparison) -> Block:
    """Return the example word's tokens under the baseline and under the variant that differs most."""
    text = "A pattern first splits the text into chunks, and a token never crosses a chunk boundary."
    if not (example := find_example(comparison)):
        return Paragraph(text)
    text += f" Take “{example.word}”, a word from the corpus {example.corpus}."
    if name := summary.get_short_names(comparison).get(example.split_at_marks_by or ""):
        text += f" {name} splits it at its marks, the vowel signs and accents on its letters."
        text += " Each chunk needs at least one token, however large the vocabulary."
    variant_names = comparison.baseline_name, example.variant_name
    return build_token_example(comparison, text, example.word, variant_names)


def build_method(comparison: Comparison) -> Iterator[Paragraph]:
    if comparison.has_trained_variants:
        yield Paragraph(
            "Every variant that was trained here was given the same text. That text has no evaluated line, "
            "even with other spacing, letter case, Unicode normal form or optional marks (as in Arabic)."
        )
    yield Paragraph(
        "A word is what lies between spaces. The 95% interval of a change in tokens comes from resampling "
        f"the evaluated documents {RESAMPLE_COUNT:,} times, with the same draws for every variant. It does "
        "not cover other training text."
    )
    yield Paragraph(f"This is bpelab {version('bpelab')} with seed {comparison.split.seed}.")
    if comparison.command:
        yield Paragraph(comparison.command, "command")
    else:
        yield Paragraph("No command repeats this run: some of its input came from Python or a pipe.")
    credits = dict.fromkeys(record["credit"] for record in chain(*comparison.text_records.values()))
    yield from (Paragraph(f"Text: {credit}", "note") for credit in credits if credit)
