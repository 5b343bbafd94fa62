"""bpelab compare"""

import logging
import shlex
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from probes.base.errors import InputError
from probes.cli import options, output
from probes.cli import overwrite_guard as guard
from probes.cli.train import build_recipe

if TYPE_CHECKING:
    from rich.progress import Progress

    from probes.comparison.variants import Variant
    from probes.corpora import Corpus, ReadOptions

RepeatableOption = list[str] | None
OptionalCount = int | None
PATTERN_HELP = f"{options.PATTERN_HELP} Repeatable; the first variant is the baseline."
RECIPE_HELP = "A variant with options of `bpelab train`, such as 'nfc: --pattern o200k --normalize NFC'."
LIKE_HELP = "Train under this tokenizer's pattern, without and with +marks."
TOKENIZER_HELP = "Also evaluate this pretrained tokenizer."
VOCAB_SIZE_HELP = "4096 by default. Repeatable."
TEST_HELP = "Evaluate on this instead of holding out a tenth."
REPEATS_HELP = "Train again on N resamples of the training text, and report the range."
MODEL_HELP = "Also train a small language model on each variant's ids, and report bits per byte. Needs torch."
BUDGET_HELP = "Give all models the same number of tokens (the default), or the same text."
TERMS_HELP = "The probes' word list: arabic, arabic-everyday, devanagari, or a file."
SEGMENTATIONS_HELP = "Words and their morphemes, for the morphology probe. Repeatable."
READ_OPTIONS = ("field", "encoding", "whole_files", "document_separator")
NON_RECIPE_OPTIONS = (*READ_OPTIONS, "vocab_size", "output", "steps", "force", "as_json", "help")
ESTIMATE_DELAY_SECONDS = 10


def run_compare_command(
    context: typer.Context,
    corpora: options.CorporaArgument = None,
    pattern: Annotated[RepeatableOption, typer.Option(metavar="P", help=PATTERN_HELP)] = None,
    recipe: Annotated[RepeatableOption, typer.Option(metavar="'NAME: OPTIONS'", help=RECIPE_HELP)] = None,
    like: Annotated[RepeatableOption, typer.Option(metavar="TOKENIZER", help=LIKE_HELP)] = None,
    tokenizer: Annotated[RepeatableOption, typer.Option(metavar="SOURCE", help=TOKENIZER_HELP)] = None,
    vocab_size: Annotated[list[int] | None, typer.Option(metavar="N", help=VOCAB_SIZE_HELP)] = None,
    test: Annotated[RepeatableOption, typer.Option(metavar="CORPUS", help=TEST_HELP)] = None,
    parallel: options.ParallelFlag = False,
    seed: Annotated[int, typer.Option(metavar="N", help="For the split, the resamples and the models.")] = 0,
    mix: options.MixOption = None,
    balance: Annotated[bool, typer.Option("--balance", help="The same as --mix 0.")] = False,
    normalize: options.NormalizeOption = None,
    repeats: Annotated[int, typer.Option(metavar="N", help=REPEATS_HELP)] = 1,
    model: Annotated[bool, typer.Option("--model", help=MODEL_HELP)] = False,
    model_budget: Annotated[str | None, typer.Option(metavar="tokens|text", help=BUDGET_HELP)] = None,
    model_tokens: Annotated[
        OptionalCount, typer.Option(metavar="N", help="Training tokens for each model.")
    ] = None,
    model_seeds: Annotated[OptionalCount, typer.Option(metavar="N", help="Models for each variant.")] = None,
    model_layers: Annotated[OptionalCount, typer.Option(metavar="N", help="The model's depth.")] = None,
    model_width: Annotated[OptionalCount, typer.Option(metavar="N", help="A multiple of 32.")] = None,
    model_device: Annotated[str | None, typer.Option(metavar="NAME", help="Such as cpu or cuda.")] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Also print diagnostics and all probes.")
    ] = False,
    terms: Annotated[str | None, typer.Option(metavar="LIST", help=TERMS_HELP)] = None,
    segmentations: Annotated[RepeatableOption, typer.Option(metavar="FILE", help=SEGMENTATIONS_HELP)] = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Chart file: SVG, PNG or PDF.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the rows as CSV.")] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIRECTORY", help="Save the trained tokenizers.")
    ] = None,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
    html: options.HtmlFile = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Train several variants and compare them on held-out text.

    With no arguments, it compares cl100k with cl100k+marks on the built-in sample.

    \b
    Example:
      bpelab compare --pattern gpt2 --pattern gpt2+marks
    """
    import probes
    from probes.comparison import ModelOptions
    from probes.comparison.runner import DEFAULT_VOCAB_SIZE, validate_vocab_sizes
    from probes.comparison.variants import get_tokenizer_paths
    from probes.corpora import ReadOptions, open_corpora, sample
    from probes.views.compare.report import build_terminal_report
    from probes.views.terminal import TerminalReport

    logging.getLogger("bpe.training").setLevel(logging.WARNING)  # The report notes an early stop.
    vocab_sizes = validate_vocab_sizes(vocab_size or DEFAULT_VOCAB_SIZE)
    read_options = ReadOptions(field, encoding, whole_files, document_separator)
    variants, input_paths = parse_variants(context, read_options)
    input_paths += map(Path, filter(None, [terms, *(segmentations or [])]))
    model_options = {
        name.removeprefix("model_"): value
        for name, value in context.params.items()
        if name.startswith("model_") and value is not None
    }
    training_corpora = open_corpora(corpora or sample(), read_options)
    test_corpora = open_corpora(test or [], read_options)
    tokenizer_paths = list(get_tokenizer_paths(save, variants, vocab_sizes)) if save else []
    validate_output_paths(context, tokenizer_paths, training_corpora + test_corpora, input_paths)

    with output.show_progress_bar() as progress_bar:
        comparison = probes.compare(
            training_corpora,
            variants,
            vocab_sizes,
            test=test_corpora,
            seed=seed,
            parallel=parallel,
            reading=read_options,
            normalize=normalize,
            mix=mix,
            balance=balance,
            repeats=repeats,
            model=(model or bool(model_options)) and ModelOptions(**model_options),
            terms=terms,
            segmentations=segmentations,
            on_progress=create_progress_callback(progress_bar, "Training tokenizers"),
            on_model_progress=create_progress_callback(progress_bar, "Training models"),
        )
    output.print_corpus_summaries(training_corpora + test_corpora)
    if (recipe or like) and len(variants) == 1:
        cause = "+marks does not change this tokenizer's pattern" if like else "a recipe adds no baseline"
        output.print_note(f"There is only one variant, since {cause}. Put a baseline first: --pattern cl100k")
    if save:
        output.print_note(f"Wrote {len(comparison.save_tokenizers(save))} files to {save}")
    for path, save_file in (
        (chart, comparison.save_chart),
        (html, comparison.save_page),
        (csv, comparison.save_csv),
    ):
        if path:
            save_file(path)
            output.print_note(f"Wrote {path}")
    if as_json:
        output.print_json(comparison.to_dict(probes=details))
    else:
        output.print_renderable(TerminalReport(list(build_terminal_report(comparison, details))))


def create_progress_callback(progress_bar: Progress, description: str) -> Callable[[float], None]:
    """Return a callback that updates `progress_bar` and, for a long job, prints one duration estimate."""
    task_id = progress_bar.add_task(description, total=1, visible=False)
    start_time, has_printed_estimate = 0.0, False

    def update_progress(fraction: float) -> None:
        nonlocal start_time, has_printed_estimate
        progress_bar.update(task_id, completed=fraction, visible=True)
        start_time = start_time or time.monotonic()
        elapsed_seconds = time.monotonic() - start_time
        if not has_printed_estimate and 0 < fraction < 0.5 and elapsed_seconds > ESTIMATE_DELAY_SECONDS:
            has_printed_estimate = True
            output.print_note(f"{description}: about {elapsed_seconds / fraction / 60:.1f} minutes in total.")

    return update_progress


def parse_variants(context: typer.Context, read_options: ReadOptions) -> tuple[list[Variant], list[Path]]:
    """Return the variants in command-line order, and the paths of the files that they read."""
    from bpe.formats.tokenizer_sources import list_source_files
    from probes.comparison.runner import DEFAULT_PATTERNS
    from probes.comparison.variants import Variant, build_like_variants, build_variants

    values_by_option = {
        name: iter(context.params[name] or []) for name in ("pattern", "recipe", "like", "tokenizer")
    }
    variant_specs: list[str | Variant] = []
    input_paths: list[Path] = []
    for option in filter(values_by_option.__contains__, context.meta["order"]):
        option_value = next(values_by_option[option])
        if option == "pattern":
            variant_specs.append(option_value)
        elif option == "recipe":
            variant_specs.append(parse_recipe(context, option_value, read_options, input_paths))
        elif option == "like":
            variant_specs += build_like_variants(option_value, context.params["like"])
        else:
            variant_specs.append(Variant.from_pretrained(option_value, option_value))
        input_paths += list_source_files(option_value) if option in ("like", "tokenizer") else ()
    return build_variants(variant_specs or DEFAULT_PATTERNS), input_paths


def parse_recipe(
    context: typer.Context, recipe_spec: str, read_options: ReadOptions, input_paths: list[Path]
) -> Variant:
    """Parse `recipe_spec` with the parser of `bpelab train`. Append the files it names to `input_paths`."""
    from bpe.formats.tokenizer_sources import list_source_files
    from probes.comparison.variants import Variant
    from probes.corpora import can_reopen

    recipe_name, colon, option_text = (part.strip() for part in recipe_spec.partition(":"))
    if not colon or not recipe_name or recipe_name.startswith("-"):
        raise InputError(
            f"--recipe must start with a name, as in 'nfc: --normalize NFC', not {recipe_spec!r}."
        )
    command_group: Any = context.find_root().command
    train_command = command_group.commands["train"]
    try:
        arguments = shlex.split(option_text)
        if "".join(arguments).count("\\") < option_text.count("\\"):
            raise InputError(
                f"an unquoted backslash in {option_text!r} would be lost. Quote the regex or path."
            )
        used_options = train_command.make_parser(context).parse_args(arguments.copy())[2]
        if invalid_options := [
            option.opts[0] for option in used_options if option.name in NON_RECIPE_OPTIONS
        ]:
            raise InputError(f"{invalid_options[0]} cannot differ between variants.")
        option_values = train_command.make_context(
            "train", ["--vocab-size=0", "--output=-", "", *arguments]
        ).params
        if operands := option_values["corpus"][1:]:
            raise InputError(f"{operands[0]!r} follows no option. Write --parity before each text.")
    except Exception as error:  # The parser's errors have no public base class.
        message = getattr(error, "format_message", error.__str__)()
        raise InputError(f"In the recipe {recipe_name!r}: {message}") from None
    recipe, parallel_corpora = build_recipe(option_values, read_options)
    input_paths += [path for corpus in parallel_corpora for path in corpus.paths]
    input_paths += list_source_files(option_values["start_from"]) if recipe.start_from else ()
    return Variant.from_recipe(
        recipe_name,
        recipe,
        (("recipe", recipe_spec),) if can_reopen(parallel_corpora, read_options) else None,
    )


def validate_output_paths(
    context: typer.Context, tokenizer_paths: Iterable[Path], corpora: list[Corpus], input_paths: list[Path]
) -> None:
    """Check the paths of --html, --chart, --csv and --save, which writes `tokenizer_paths`."""
    signatures = {"html": guard.HTML_REPORT, "chart": guard.CHART_FILE, "csv": guard.CSV_REPORT}
    outputs = [
        (Path(context.params[option]), signature)
        for option, signature in signatures.items()
        if context.params[option]
    ]
    if context.params["chart"]:
        from probes.views.matplotlib_figures import get_figure_format

        get_figure_format(context.params["chart"])
    if context.params["save"]:
        directory = Path(context.params["save"])
        if directory.is_file():
            raise InputError(f"--save takes a directory, and {directory} is a file.")
        outputs += [
            (path, guard.TOKENIZER_FILE) for path in (tokenizer_paths if directory.exists() else [directory])
        ]
    for path, signature in outputs:
        guard.validate_output_path(
            path, signature, context.params["force"], corpora=corpora, files=input_paths
        )
    paths = [path.resolve() for path, _ in outputs]
    if duplicate_paths := [path for path in paths if paths.count(path) > 1]:
        raise InputError(f"Two outputs have the same path, {duplicate_paths[0]}.")
