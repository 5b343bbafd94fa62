"""Write output files so that neither a mistyped command, a crash nor a full disk destroys existing data."""

import os
import secrets
import shutil
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bpe.errors import FormatError


def check_output_path(
    path: Path, input_paths: Iterable[Path], *, is_replaceable: Callable[[Path], bool], force: bool
) -> None:
    """Raise FormatError if `path` cannot be written, or if writing it would destroy data.

    An existing file may be replaced if it is empty, or if `is_replaceable(path)` identifies an earlier
    output of the same format. With `force`, any file outside `input_paths` may be replaced.
    """
    resolved_path = path.resolve()
    if not resolved_path.parent.is_dir():
        raise FormatError(f"Cannot write {path}: the directory {path.parent} does not exist.")
    if path.is_dir():
        raise FormatError(f"Cannot write {path}: the path is a directory.")
    for input_path in input_paths:
        if input_path.is_dir() and resolved_path.is_relative_to(input_path.resolve()):
            raise FormatError(
                f"The output {path} is inside the input directory {input_path}, so a later run would read it."
            )
        if path.is_file() and input_path.exists() and path.samefile(input_path):
            raise FormatError(f"The output {path} is also an input. Choose another path.")
    if path.exists() and not path.is_file():  # Writing to a device or a pipe overwrites no data.
        return
    if not os.access(resolved_path.parent, os.W_OK):
        raise FormatError(f"Cannot write {path}: the directory {path.parent} is read-only.")
    if force or not path.exists():
        return
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise FormatError(f"The output {path} is read-only. Choose another path, or pass --force.")
    if path.stat().st_size and not is_replaceable(path):
        raise FormatError(
            f"{path} exists, and is not recognized as an earlier output of this format. "
            "Choose another output path, or pass --force to replace the file."
        )


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """Raise SystemExit on SIGTERM and SIGHUP, so that `finally` blocks run. Custom handlers are kept."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    unhandled_signals = [
        signal_number
        for signal_number in signal.Signals
        if is_main_thread
        and signal_number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(signal_number) == signal.SIG_DFL
    ]
    for signal_number in unhandled_signals:
        signal.signal(signal_number, lambda received_signal, _: sys.exit(128 + received_signal))
    try:
        yield
    finally:
        for signal_number in unhandled_signals:
            signal.signal(signal_number, signal.SIG_DFL)


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a temporary file in the directory of `path`, and rename the file to `path` on success."""
    if Path(path).exists() and not Path(path).is_file():  # A device or a pipe cannot be replaced.
        with Path(path).open("wb") as file:
            yield file
        return
    resolved_path = Path(path).resolve()  # Writes through a symbolic link, as `open` would.
    temporary_path = resolved_path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with exit_on_signals(), temporary_path.open("xb") as file:
            if resolved_path.exists():
                shutil.copymode(resolved_path, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(resolved_path)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary_path)):
            raise OSError(error.errno, error.strerror, str(path)) from None  # Omit the temporary path.
        raise
    finally:
        temporary_path.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))
