"""The fixed templates for a comparison's title, summary and notes. The verdicts come from the result."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from probes.comparison import Comparison, Verdict
from probes.comparison.model_results import ModelResult
from probes.comparison.summary import VariantSummary
from probes.comparison.variants import Variant
from probes.comparison.verdicts import MIN_DOCUMENT_COUNT, MIN_EFFECT_PERCENT
from probes.views.escaping import escape_controls
from probes.views.formatting import format_count, format_list
from probes.views.report_blocks import Block, Heading, Paragraph

MAX_NAME_WIDTH = 26
NO_VERDICT_REASONS = {
    Verdict.TOO_FEW_DOCUMENTS: f"fewer than {MIN_DOCUMENT_COUNT} distinct documents were evaluated",
    Verdict.TOO_FEW_SEEDS: "one seed gives no interval",
    Verdict.LOSES_TEXT: "a tokenizer loses text",
    Verdict.NOT_COMPARABLE: "the models are not comparable",
}


def get_short_names(comparison: Comparison) -> dict[str, str]:
    """Map each variant name to its label. A long name is truncated, and numbered to stay distinct."""
    short_names = {variant.name: escape_controls(variant.name) for variant in comparison.variants}
    for position, (name, label) in enumerate(short_names.items(), 1):
        if cell_len(label) > MAX_NAME_WIDTH:
            short_names[name] = f"{set_cell_size(label, MAX_NAME_WIDTH - 5)}…[{position}]"
    return short_names


def get_unit(comparison: Comparison) -> str:
    return "word" if any(row.unit == "word" for row in comparison.rows) else "character"


def has_training_shares(comparison: Comparison) -> bool:
    return len(comparison.split.training) > 1 and any(row.training_share for row in comparison.rows)


def format_title(comparison: Comparison) -> str:
    vocab_size = comparison.rows[0].vocab_size if len(comparison.vocab_sizes) == 1 else None
    text_label = " on held-out text" if all(variant.is_held_out for variant in comparison.variants) else ""
    size_label = f", trained to {vocab_size:,} tokens" if vocab_size else ""
    return f"Tokens per {get_unit(comparison)} (lower bound){text_label}{size_label}"


def build_summaries(
    comparison: Comparison, summaries: list[VariantSummary], metric_name: str
) -> Iterator[Block]:
    """Yield a heading and the findings of each summary. `metric_name` is the compared metric."""
    short_names, vocab_sizes = get_short_names(comparison), comparison.vocab_sizes
    size_label = f", trained to {vocab_sizes[-1]:,} tokens" if len(vocab_sizes) > 1 else ""
    baseline_label = short_names[comparison.baseline_name]
    for summary in summaries:
        yield Heading(f"{short_names[summary.pattern]} against {baseline_label}{size_label}")
        yield from (Paragraph(line, "finding") for line in format_summary(comparison, summary, metric_name))


def format_summary(comparison: Comparison, summary: VariantSummary, metric_name: str) -> Iterator[str]:
    counts = summary.verdict_counts
    gain_count = counts[Verdict.GAIN]
    yield (
        f"Fewer {metric_name} on {gain_count} {'corpus' if gain_count == 1 else 'corpora'}, "
        f"more on {counts[Verdict.LOSS]}, no clear difference on {counts[Verdict.NO_CLEAR_DIFFERENCE]}."
    )
    for verdict in filter(counts.get, NO_VERDICT_REASONS):
        yield f"Not judged on {counts[verdict]}: {NO_VERDICT_REASONS[verdict]}."
    for label, changes in (("gains", summary.largest_gains), ("losses", summary.largest_losses)):
        if change_list := ", ".join(f"{corpus} {change:+.1f}%" for corpus, change in changes.items()):
            yield f"Largest {label}: {change_list}."
    if summary.identical_split:
        yield "Both patterns split the evaluated text identically, so it cannot tell them apart."
        if not comparison.split.has_line_breaks:
            yield r"Bare lines hold no \n. To include it, use --document-separator."
    if corpus_list := format_list(summary.unrealized_gains):
        advice = "Try a larger --vocab-size, or --mix 0 if its share is small."
        yield f"The lower bound falls without a gain for {corpus_list}. {advice}"


def format_notes(comparison: Comparison) -> Iterator[str]:
    yield "Lower bound: the number of chunks, each of which needs at least one token."
    if has_training_shares(comparison):
        yield "Share: the corpus's share of the training text, in bytes."
    if len({row.unit for row in comparison.rows}) > 1:
        yield "‡ Counted per character, since its script has no spaces between words."
    if len(comparison.variants) > 1:
        yield f"A gain or loss is at least {MIN_EFFECT_PERCENT}%, with an interval that excludes zero."
    if comparison.repeats > 1:
        yield f"Over repeats: the change's range in this training and {comparison.repeats} on resampled text."
    short_names = get_short_names(comparison)
    for variant in comparison.variants:
        if description := " ".join(describe_variant(comparison, variant)):
            yield f"{short_names[variant.name]}: {description}"
    if comparison.split.is_parallel and len(comparison.split.evaluation) > 1:
        ginis = (f"{label} {comparison.compute_gini(name) or 0:.3f}" for name, label in short_names.items())
        yield f"Gini of the corpora's token counts (0 is equal): {', '.join(ginis)}."
    corpus_labels = [corpus for corpus, count in comparison.split.dropped_line_counts.items() if count]
    if comparison.has_trained_variants and corpus_labels:
        line_count = format_count(sum(comparison.split.dropped_line_counts.values()), "training line")
        yield f"Dropped as duplicates of evaluated lines: {line_count} of {format_list(corpus_labels)}."


def describe_variant(comparison: Comparison, variant: Variant) -> Iterator[str]:
    """Yield the notes on `variant`. A plain pattern with default settings has none."""
    rows, settings = comparison.get_rows(variant.name), variant.get_settings()
    vocab_size = rows[0].vocab_size_reached
    if cell_len(escape_controls(variant.name)) > MAX_NAME_WIDTH:
        yield f"“{variant.name}”."
    if variant.kind == "pretrained":
        size_suffix = f", with {vocab_size:,} tokens" if vocab_size else ""
        yield f"Pretrained{size_suffix}. It may have been trained on this text."
    elif variant.command_options != (("pattern", variant.name),) or len(settings) > 1:
        setting_labels = [key if value is True else f"{key} {value}" for key, value in settings.items()]
        yield f"Trained with {format_list(setting_labels, len(setting_labels))}."
    if variant.kind == "function" and variant.is_held_out:
        yield "The texts passed to it are held out; anything else that it reads is not checked."
    elif variant.kind != "pretrained" and not variant.is_held_out:
        yield "It also learned from other text, which may include this text."
    if variant.name in comparison.stochastic_variants:
        yield "Its encoding is random, and the counts come from one random sample."
    if lossy_corpora := [row.corpus for row in rows if row.loses_text]:
        yield f"It loses text (†) in {format_list(lossy_corpora)}, which lowers its count."
    if not variant.has_fixed_size and vocab_size and vocab_size < comparison.vocab_sizes[-1]:
        reason = ": no pairs were left" * (variant.kind == "options")
        yield f"It reached only {vocab_size:,} tokens (*){reason}."


def format_model_notes(comparison: Comparison, model: ModelResult) -> Iterator[str]:
    short_names, options = get_short_names(comparison), model.options
    budget = "text" if options.budget == "text" else "number of tokens"
    yield f"The model has {model.parameter_count:,} parameters. Each variant got the same {budget}."
    yield f"The interval is a paired t interval over {format_count(options.seeds, 'seed')}."
    for name, (row, *_) in model.rows_by_variant.items():
        training_size = f"{row.training_tokens:,} tokens, or {row.training_bytes:,} bytes"
        yield f"{short_names[name]}: trained on {training_size}."
    for name, caveat in dict.fromkeys((row.pattern, row.caveat) for row in model.rows if row.caveat):
        yield f"{short_names[name]}: not comparable (†), since {caveat}."
    for name in model.excluded_variants:
        yield f"{short_names[name]}: no model, since it is not held out or not byte-level BPE."
    if model.is_text_too_short:
        yield f"The training text has fewer than {model.requested_token_count:,} tokens. It was read once."
