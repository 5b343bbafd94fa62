"""The `bpelab` command. Commands import large libraries lazily, so that `--help` starts quickly."""

import logging
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from probes.base.errors import is_input_error
from probes.cli import check, codec, compare, export, play, probe, show, train, validate
from probes.cli.options import OptionCheckingCommand
from probes.cli.output import StderrLogHandler, discard_stream, print_note

EXIT_INTERNAL_ERROR = 70  # EX_SOFTWARE in sysexits.h.

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "compare": compare.run_compare_command,
    "train": train.run_train_command,
    "add": train.run_add_command,
    "encode": codec.run_encode_command,
    "decode": codec.run_decode_command,
    "show": show.run_show_command,
    "probe": probe.run_probe_command,
    "check": check.run_check_command,
    "validate": validate.run_validate_command,
    "export": export.run_export_command,
    "play": play.run_play_command,
}
for command_name, command_function in COMMANDS.items():
    app.command(command_name, cls=OptionCheckingCommand)(command_function)


def print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        print(f"bpelab {version('bpelab')}")
        raise typer.Exit


@app.callback()
def handle_global_options(
    should_print_version: Annotated[
        bool, typer.Option("--version", callback=print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A byte-level BPE lab: train tokenizers, probe them, and A/B test split patterns.

    \b
    Start with:
      bpelab compare
    """


def main() -> None:
    """Run the command. Exit 0 on success, 1 for a failed check, 2 for invalid input, or 70 for a bug."""
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115 (sys.stdin is None if closed)
    if sys.stdout is None:
        print_note("Error: Standard output is closed.")
        sys.exit(2)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # Hides the missing-PyTorch warning.
    configure_logging()
    try:
        try:
            # On Windows, Typer would expand ~, variables and globs in every argument, including regexes.
            app(prog_name="bpelab", windows_expand_args=False)
        finally:
            sys.stdout.flush()  # Raise any write error here, where it is handled, and not during exit.
    except BrokenPipeError:
        discard_stream(sys.stdout)
    except Exception as error:
        discard_stream(sys.stdout)
        if is_input_error(error) or isinstance(error, MemoryError):
            print_note(f"Error: {build_error_reply(error)}")
            sys.exit(2)
        for line in traceback.format_exc().splitlines():
            print_note(line)
        print_note("This is a bug in bpelab, not an input error. Please report it with the traceback above.")
        sys.exit(EXIT_INTERNAL_ERROR)


def configure_logging() -> None:
    for package in ("bpe", "probes"):
        logging.getLogger(package).setLevel(logging.INFO)
        logging.getLogger(package).addHandler(StderrLogHandler())


def build_error_reply(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory for this input."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
