"""Write results to stdout or a file, and notes and progress to stderr."""

import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from probes.views.formatting import format_count

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

    from probes.corpora import Corpus

MAX_LISTED_CORPUS_COUNT = 8


def print_report(report: Any, as_json: bool, renderable: RenderableType | None = None) -> None:
    """Print `report` as JSON or as text. If given, `renderable` is printed as the text form."""
    if as_json:
        print_json(report.to_dict())
    else:
        print_renderable(renderable or report)


def print_renderable(renderable: RenderableType) -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    console.on_broken_pipe = partial(discard_stream, sys.stdout)  # type: ignore[method-assign]
    console.print(renderable)


def discard_stream(stream: TextIO) -> None:
    """Redirect `stream` to the null device after a broken pipe, so the command still writes its files."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(json_value: object) -> None:
    print(json.dumps(json_value, indent=1, allow_nan=False))


def print_note(message: str) -> None:
    from probes.views.escaping import escape_controls

    try:
        print(escape_controls(message), file=sys.stderr)
    except BrokenPipeError:
        discard_stream(sys.stderr)


class StderrLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_note(record.getMessage())


def print_corpus_summaries(corpora: Iterable[Corpus]) -> None:
    """Print the format, size and attribution of `corpora` to stderr, grouping similar corpora."""
    corpora = list(corpora)
    groups: dict[object, list[Corpus]] = {}
    for corpus in corpora:
        is_grouped = corpus.credit or len(corpora) > MAX_LISTED_CORPUS_COUNT
        group_key = (corpus.credit, corpus.read_statistics.formats) if is_grouped else corpus.source
        groups.setdefault(group_key, []).append(corpus)
    for group in groups.values():
        labels = ", ".join(corpus.label for corpus in group)
        group_name = labels if len(group) <= MAX_LISTED_CORPUS_COUNT else f"{len(group)} corpora"
        formats = " and ".join(group[0].read_statistics.formats)
        document_count = sum(corpus.read_statistics.document_count for corpus in group)
        byte_count = sum(corpus.read_statistics.byte_count for corpus in group)
        if document_count:
            document_summary = format_count(document_count, "document")
            print_note(f"Read {group_name} ({formats}): {document_summary}, {byte_count:,} bytes")
    for credit in dict.fromkeys(corpus.credit for corpus in corpora if corpus.credit):
        print_note(f"Text: {credit}")


@contextmanager
def show_progress_bar(is_hidden: bool = False) -> Iterator[Progress]:
    """Show a transient progress bar if stderr is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    is_hidden = is_hidden or not sys.stderr.isatty()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=is_hidden, redirect_stdout=False
    ) as progress_bar:
        yield progress_bar


def write_html_page(path: Path, title: str, body_html: str) -> None:
    from bpe.formats.output_files import write_text
    from probes.views.html import render_document

    write_text(path, render_document(title, body_html))
    print_note(f"Wrote {path}")
