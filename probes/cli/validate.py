"""bpelab validate"""

from functools import partial
from typing import Annotated

import typer

from probes.cli import options
from probes.cli.output import print_corpus_summaries, print_report, show_progress_bar


def run_validate_command(
    tokenizer_source: options.TokenizerSource,
    corpus_specs: options.CorporaArgument = None,
    pattern: options.RankFilePattern = None,
    reference: Annotated[
        str | None,
        typer.Option("--against", metavar="TOKENIZER", help="Use this tokenizer as the reference."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the random test text.")] = 0,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
    as_json: options.AsJson = False,
) -> None:
    """Check bpelab's token ids against tiktoken and Hugging Face.

    Without a corpus, the text is the built-in sample and seeded random Unicode. Exits 1 if the ids differ.

    \b
    Example:
      bpelab validate openai-community/gpt2
    """
    import probes
    from probes.corpora import ReadOptions, open_corpora

    corpora = open_corpora(corpus_specs or [], ReadOptions(field, encoding, whole_files, document_separator))
    byte_count = sum(corpus.size or 0 for corpus in corpora)
    with show_progress_bar() as progress_bar:
        task_id = progress_bar.add_task("Comparing", total=byte_count or None)
        on_progress = partial(progress_bar.advance, task_id)
        validation = probes.validate(
            tokenizer_source, corpora, pattern=pattern, against=reference, seed=seed, on_progress=on_progress
        )
    print_corpus_summaries(corpora)
    print_report(validation, as_json)
    raise typer.Exit(0 if validation.passed else 1)
