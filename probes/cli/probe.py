"""bpelab probe"""

from typing import Annotated

import typer

from probes.cli import options
from probes.cli.output import print_corpus_summaries, print_report, write_html_page
from probes.cli.overwrite_guard import HTML_REPORT, validate_output_path

SEGMENTATIONS_HELP = "Gold morphemes: a word, a tab, its morphemes. Repeatable."


def run_probe_command(
    tokenizer_sources: options.TokenizerSources,
    corpus_specs: options.TextCorpora = None,
    parallel: options.ParallelFlag = False,
    word_list: Annotated[
        str | None,
        typer.Option("--terms", metavar="LIST", help="arabic, arabic-everyday, devanagari, or a file."),
    ] = None,
    script: Annotated[
        str | None,
        typer.Option("--script", metavar="NAME", help="The script to look for in the vocabulary."),
    ] = None,
    segmentation_paths: Annotated[
        list[str] | None, typer.Option("--segmentations", metavar="FILE", help=SEGMENTATIONS_HELP)
    ] = None,
    should_show_details: Annotated[
        bool,
        typer.Option("--details", help="Also print what each measure means, each term and every script."),
    ] = False,
    pattern: options.RankFilePattern = None,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
    html_path: options.HtmlFile = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Measure how many tokens each script needs, and how combining marks are tokenized.

    Without --text, the text is a short parallel passage in eight language varieties.

    \b
    Example:
      bpelab probe openai-community/gpt2 o200k_base
    """
    import probes
    from probes.corpora import ReadOptions, open_corpora
    from probes.views.probe import build_terminal_report
    from probes.views.terminal import TerminalReport

    read_options = ReadOptions(field, encoding, whole_files, document_separator)
    corpora = open_corpora(corpus_specs or [], read_options)
    if html_path:
        paths = [word_list, *(segmentation_paths or ())]
        validate_output_path(
            html_path, HTML_REPORT, force, corpora=corpora, tokenizers=tokenizer_sources, files=paths
        )
    probe_result = probes.probe(
        tokenizer_sources,
        corpora or None,
        parallel=parallel,
        terms=word_list,
        script=script,
        segmentations=segmentation_paths,
        pattern=pattern,
        reading=read_options,
    )
    print_corpus_summaries(corpora)
    if html_path:
        write_html_page(html_path, "Tokenizer probes", probe_result._repr_html_())
    blocks = list(build_terminal_report(probe_result, should_show_details))
    print_report(probe_result, as_json, TerminalReport(blocks))
