"""bpelab train and bpelab add"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from probes.base.errors import InputError
from probes.cli import options
from probes.cli.output import (
    print_corpus_summaries,
    print_json,
    print_note,
    print_renderable,
    show_progress_bar,
)
from probes.cli.overwrite_guard import TOKENIZER_FILE, validate_output_path

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    import bpe
    from probes.corpora import Corpus, ReadOptions
    from probes.training.options import TrainOptions

RECIPE_OPTIONS = ("ties", "normalize", "mix")
RULE_OPTIONS = ("whole_characters", "preserve_graphemes", "max_token_bytes", "min_count")
PARITY_HELP = "Parallel text for each corpus, in order. Each merge is for the language with the most tokens."
START_FROM_HELP = "Extend this tokenizer, keeping its ids. --pattern +marks modifies its pattern."


def run_train_command(
    context: typer.Context,
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS...", help=options.CORPUS_HELP)],
    vocab_size: Annotated[int, typer.Option(metavar="N", help="Target size, including the 256 bytes.")],
    output: options.TokenizerOutputFile,
    pattern: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help=f"{options.PATTERN_HELP} Repeat for stages. [default: cl100k+marks]"),
    ] = None,
    special: options.SpecialTokenOption = None,
    ties: Annotated[
        str, typer.Option(metavar="RULE", help="lowest-id, huggingface, first-seen or greatest-bytes.")
    ] = "lowest-id",
    normalize: options.NormalizeOption = None,
    start_from: Annotated[str | None, typer.Option(metavar="TOKENIZER", help=START_FROM_HELP)] = None,
    whole_characters: Annotated[
        bool, typer.Option("--whole-characters", help="No token holds parts of two characters.")
    ] = False,
    preserve_graphemes: Annotated[
        bool, typer.Option("--preserve-graphemes", help="No token joins a letter's marks to the next letter.")
    ] = False,
    max_token_bytes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The longest token, in bytes.")
    ] = None,
    min_count: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Merge only pairs that occur N times or more.")
    ] = None,
    mix: options.MixOption = None,
    parity: Annotated[list[str] | None, typer.Option(metavar="CORPUS", help=PARITY_HELP)] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show each merge and its alternatives.")] = False,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Train a tokenizer and save it.

    \b
    Example:
      bpelab train sample --vocab-size 2000 --pattern cl100k+marks -o tokenizer.json
    """
    from probes.corpora import ReadOptions, open_corpora

    if steps and as_json:
        raise InputError("--steps and --json are mutually exclusive.")
    read_options = ReadOptions(field, encoding, whole_files, document_separator)
    corpora = open_corpora(corpus, read_options)
    recipe, parallel_corpora = build_recipe(context.params, read_options)
    validate_output_path(
        output, TOKENIZER_FILE, force, corpora=corpora + parallel_corpora, tokenizers=[start_from]
    )

    with show_progress_bar(is_hidden=steps) as progress_bar:
        task_id = progress_bar.add_task("Reading", total=None)
        tokenizer = recipe(
            {corpus.label: iterate_with_progress(corpus, progress_bar, task_id) for corpus in corpora},
            vocab_size,
            on_merge=print_merge if steps else None,
            on_progress=lambda token_count: progress_bar.update(
                task_id, description="Merging", completed=token_count, total=vocab_size
            ),
        )
    print_corpus_summaries(corpora)
    print_corpus_summaries(parallel_corpora)
    if recipe.start_from:
        report_changed_encodings(recipe.start_from, tokenizer)
    save_tokenizer_and_print_summary(tokenizer, output, as_json)


def run_add_command(
    tokenizer_source: options.TokenizerSource,
    output_path: options.TokenizerOutputFile,
    special_token_specs: options.SpecialTokenOption = None,
    token_texts: Annotated[
        list[str] | None, typer.Option("--token", metavar="TEXT", help="Matched anywhere. Repeatable.")
    ] = None,
    word_texts: Annotated[
        list[str] | None, typer.Option("--word", metavar="TEXT", help="Matched only as a whole word.")
    ] = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Add tokens to a tokenizer, without training.

    \b
    Example:
      bpelab add tokenizer.json --special 'eos=<|end|>' -o chat.json
    """
    import bpe

    token_texts, word_texts = token_texts or [], word_texts or []
    if not (special_token_specs or token_texts or word_texts):
        raise InputError("At least one of --special, --token and --word is required.")
    validate_output_path(output_path, TOKENIZER_FILE, force, tokenizers=[tokenizer_source])
    original_tokenizer = bpe.load(tokenizer_source)
    special_tokens, roles = parse_special_tokens(special_token_specs or [], bpe.ROLES)
    extended_tokenizer = original_tokenizer.with_special_tokens(special_tokens).with_special_tokens(roles)
    extended_tokenizer = extended_tokenizer.with_tokens(token_texts).with_tokens(word_texts, single_word=True)
    existing_ids = original_tokenizer.vocabulary.ids
    if existing_tokens := [text for text in token_texts + word_texts if text.encode() in existing_ids]:
        print_note(f"Not added (already in the vocabulary): {', '.join(map(repr, existing_tokens))}.")
    report_changed_encodings(original_tokenizer, extended_tokenizer)
    save_tokenizer_and_print_summary(extended_tokenizer, output_path, as_json)


def build_recipe(
    option_values: Mapping[str, Any], read_options: ReadOptions
) -> tuple[TrainOptions, list[Corpus]]:
    """Build the recipe from the parsed options of `train`. Also return the corpora that --parity names."""
    import bpe
    from probes.corpora import open_corpora, read_parallel
    from probes.training.options import TrainOptions

    stages = list(option_values["pattern"] or [])
    parallel_corpora = open_corpora(option_values["parity"] or [], read_options)
    parallel_labels = [corpus.label for corpus in parallel_corpora]
    special_tokens, roles = parse_special_tokens(option_values["special"] or [], bpe.ROLES)
    recipe = TrainOptions(
        stages[0] if len(stages) == 1 else stages or None,
        special_tokens,
        roles,
        start_from=None if option_values["start_from"] is None else bpe.load(option_values["start_from"]),
        parity=dict(zip(parallel_labels, read_parallel(parallel_corpora), strict=True)),
        **{option: option_values[option] for option in RECIPE_OPTIONS + RULE_OPTIONS},
    )
    return recipe, parallel_corpora


def report_changed_encodings(original_tokenizer: bpe.Tokenizer, extended_tokenizer: bpe.Tokenizer) -> None:
    """Print how many lines of the English sample the two tokenizers encode differently."""
    from probes.corpora import open_corpus

    missing_bytes = set(original_tokenizer.vocabulary.missing_bytes)
    lines = [line for line in open_corpus("sample:en") if missing_bytes.isdisjoint(line.encode())]
    changed_count = sum(original_tokenizer.encode(line) != extended_tokenizer.encode(line) for line in lines)
    print_note(f"{changed_count} of the {len(lines)} lines of the English sample now encode differently.")


def save_tokenizer_and_print_summary(tokenizer: bpe.Tokenizer, output_path: Path, as_json: bool) -> None:
    import bpe
    from probes.views.escaping import escape_controls

    tokenizer.save(output_path)
    pattern_name = bpe.find_pattern_name(tokenizer.stages)
    added_token_count = len(tokenizer.added_tokens)
    if as_json:
        token_counts = {"vocab_size": tokenizer.vocab_size, "added_tokens": added_token_count}
        print_json({"output": str(output_path), "pattern": pattern_name or tokenizer.pattern, **token_counts})
    else:
        added_token_note = f" ({added_token_count:,} of them added)" if added_token_count else ""
        summary = f"{len(tokenizer):,} tokens{added_token_note}, {pattern_name or 'a custom'} pattern"
        print(escape_controls(f"Saved {output_path}: {summary}."))


def parse_special_tokens(
    token_specs: list[str], known_roles: tuple[str, ...]
) -> tuple[list[str], dict[str, str]]:
    """Parse `[ROLE=]TOKEN` values. Return all tokens, and a mapping from each role to its token."""
    tokens: list[str] = []
    tokens_by_role: dict[str, str] = {}
    for token_spec in token_specs:
        role, equals_sign, token = token_spec.partition("=")
        if equals_sign and role in known_roles:
            if tokens_by_role.setdefault(role, token) != token:
                raise InputError(f"Only one token can have the role {role!r}: cannot also add {token!r}.")
        elif equals_sign and role.isidentifier():
            raise InputError(f"Unknown role {role!r}. The roles are {', '.join(known_roles)}.")
        else:
            token = token_spec
        tokens.append(token)
    return tokens, tokens_by_role


def iterate_with_progress(corpus: Corpus, progress_bar: Progress, task_id: TaskID) -> Iterator[str]:
    for document_count, document in enumerate(corpus.iter_with_line_endings()):
        if document_count % 4096 == 0:
            description = f"Counting chunks: {corpus.label!r}, {document_count:,} documents"
            progress_bar.update(task_id, description=description)
        yield document


def print_merge(merge: bpe.Merge) -> None:
    from probes.views.merge_log import format_merge

    print_renderable(format_merge(merge))
