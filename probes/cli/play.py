"""bpelab play"""

import logging
import sys
from contextlib import suppress
from typing import Annotated

import typer

from probes.cli import options, output


def run_play_command(
    corpus_specs: options.CorporaArgument = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 selects a free port.")] = 8256,
    tokenizer_sources: Annotated[
        list[str] | None,
        typer.Option("--tokenizer", metavar="SOURCE", help="Also offer this tokenizer. Repeatable."),
    ] = None,
    is_headless: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    field: options.FieldOption = None,
    encoding: options.EncodingOption = None,
    whole_files: options.WholeFiles = False,
    document_separator: options.DocumentSeparator = None,
) -> None:
    """Serve a local web page that retrains a tokenizer whenever its pattern is edited.

    \b
    Example:
      bpelab play sample:hi sample:en --port 8000
    """
    import threading
    import webbrowser

    from probes.corpora import ReadOptions, open_corpora
    from probes.playground.corpus_store import CorpusStore
    from probes.playground.json_responses import warm_up_caches
    from probes.playground.server import HOST, create_server_socket, run_server
    from probes.playground.tokenizer_cache import TokenizerCache

    with create_server_socket(port) as server_socket:
        read_options = ReadOptions(field, encoding, whole_files, document_separator)
        corpora = open_corpora(corpus_specs or [], read_options)
        tokenizer_cache = TokenizerCache(CorpusStore(corpora, read_options), tokenizer_sources or [])
        output.print_corpus_summaries(corpora)
        for tokenizer_source in tokenizer_sources or []:
            tokenizer_cache.load(tokenizer_source)
        output.print_note("Training the default variants. The first run also compiles the kernels.")
        logging.getLogger("bpe.training").setLevel(logging.WARNING)  # The page reports early stopping.
        warm_up_caches(tokenizer_cache)

        url = f"http://{HOST}:{server_socket.getsockname()[1]}/"
        with suppress(KeyboardInterrupt):
            print(f"The playground is ready at {url} (Ctrl-C stops it)", flush=True)
            if sys.stdout.isatty() and not is_headless:
                # With some browsers, webbrowser.open blocks until the browser exits.
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            run_server(tokenizer_cache, server_socket)
