"""bpelab check"""

from typing import Annotated

import typer

from probes.base.errors import InputError
from probes.cli import options
from probes.cli.output import print_corpus_summaries, print_report, write_html_page
from probes.cli.overwrite_guard import HTML_REPORT, validate_output_path


def run_check_command(
    patterns: Annotated[list[str], typer.Argument(metavar="PATTERN [OTHER]", help=options.PATTERN_HELP)],
    corpus_specs: options.TextCorpora = None,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
    html_path: options.HtmlFile = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Analyze one pattern, or contrast two, without training.

    With --text, rank corpora by the effect on their chunk count, which is a lower bound on tokens.
    Exits 1 if tiktoken would lose text, or if a library interprets a pattern differently.

    \b
    Examples:
      bpelab check cl100k cl100k+marks
      bpelab check cl100k cl100k+marks --text ntrex
    """
    import probes
    from probes.corpora import ReadOptions, open_corpora

    if len(patterns) not in (1, 2):
        raise InputError(f"check takes 1 or 2 PATTERN arguments before --text, got {len(patterns)}.")
    read_options = ReadOptions(field, encoding, whole_files, document_separator)
    if not corpus_specs and read_options != ReadOptions():
        raise InputError("--field, --encoding, --whole-files and --document-separator require --text.")
    corpora = open_corpora(corpus_specs or [], read_options)
    if html_path:
        validate_output_path(html_path, HTML_REPORT, force, corpora=corpora)
    check_result = probes.check(*patterns, texts=corpora or None)
    print_corpus_summaries(corpora)
    if html_path:
        write_html_page(html_path, "Pattern check", check_result._repr_html_())
    print_report(check_result, as_json)
    raise typer.Exit(0 if check_result.passed else 1)
