"""bpelab export"""

from pathlib import Path
from typing import Annotated

import typer

from probes.cli import options
from probes.cli.output import print_json

OUTPUT_HELP = "A directory for huggingface, a file for tiktoken."
VERIFYING_LIBRARIES = {"huggingface": "tokenizers and transformers", "tiktoken": "tiktoken"}


def run_export_command(
    tokenizer_source: options.TokenizerSource,
    library: Annotated[str, typer.Option("--to", metavar="LIBRARY", help="huggingface or tiktoken.")],
    output_path: Annotated[Path, typer.Option("--output", "-o", metavar="PATH", help=OUTPUT_HELP)],
    pattern: options.RankFilePattern = None,
    force: options.ForceFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a tokenizer for Hugging Face or tiktoken.

    Nothing is written unless the target library produces the same ids.
    Without --force, only an earlier export is replaced.

    \b
    Example:
      bpelab export tokenizer.json --to huggingface -o hf-tokenizer
    """
    import bpe
    from probes.views.escaping import escape_controls

    written_paths = list(map(str, bpe.export(tokenizer_source, library, output_path, pattern, force=force)))
    if as_json:
        print_json({"to": library, "files": written_paths})
    else:
        path_list = " and ".join(written_paths)
        print(escape_controls(f"Wrote {path_list}; checked in {VERIFYING_LIBRARIES[library]}."))
