"""Distinguish invalid input from a bug in bpelab."""

import sys


class InputError(ValueError):
    """Invalid user input. The message is one line that names the cause."""


def is_input_error(error: BaseException) -> bool:
    """Return whether invalid input caused `error`. Any other error, even a plain ValueError, is a bug."""
    bpe = sys.modules.get("bpe")  # Avoids a slow import: a BPEError implies that `bpe` is loaded.
    return isinstance(error, (InputError, OSError, getattr(bpe, "BPEError", InputError)))


class TrainingCanceledError(Exception):
    """Raised to cancel a training run whose result is no longer needed."""
