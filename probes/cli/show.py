"""bpelab show"""

from typing import Annotated

import typer

from probes.cli import options
from probes.cli.output import print_note, print_report, write_html_page
from probes.cli.overwrite_guard import HTML_REPORT, validate_output_path


def run_show_command(
    tokenizer_sources: options.TokenizerSources,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text to tokenize.")],
    should_show_steps: Annotated[bool, typer.Option("--steps", help="Show each merge step.")] = False,
    pattern: options.RankFilePattern = None,
    allow_special: options.AllowSpecial = False,
    html_path: options.HtmlFile = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Show the chunks and tokens of TEXT.

    \b
    Example:
      bpelab show openai-community/gpt2 "hello world" --steps
    """
    import probes
    from probes.views.escaping import RTL_CHARACTER
    from probes.views.show import render_html

    if html_path:
        validate_output_path(html_path, HTML_REPORT, force, tokenizers=tokenizer_sources)
    layout = probes.show(
        tokenizer_sources, text, should_show_steps, pattern=pattern, allow_special=allow_special
    )
    if html_path:
        write_html_page(html_path, "Chunks and tokens", render_html(layout))
    print_report(layout, as_json)
    if RTL_CHARACTER.search(text) and not (as_json or html_path):
        print_note("A terminal lists tokens from left to right. Use --html to see them in reading order.")
