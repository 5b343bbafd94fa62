"""The exceptions for invalid input. All are subclasses of ValueError."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

MAX_MESSAGE_CHARACTERS = 400


class BPEError(ValueError):
    """The base class of all exceptions for invalid input."""


class PatternError(BPEError):
    """Raised for a split pattern that is unknown, invalid or too large, or that times out."""


class TextError(BPEError):
    """Raised for a text that cannot be tokenized."""


class VocabularyError(BPEError):
    """Raised for an invalid id, token, merge or vocabulary size."""


class FormatError(BPEError):
    """Raised for a malformed or unsupported tokenizer file, or for an export that would change ids."""


@contextmanager
def wrap_library_errors(prefix: str, error_type: type[BPEError] = FormatError) -> Iterator[None]:
    """Convert a library's exception or Rust panic to `error_type`, with a message that starts with `prefix`.

    Wrap only the library call, because any bug inside the block would be reported as a library error.
    """
    try:
        yield
    except KeyboardInterrupt, SystemExit, MemoryError, BPEError, OSError:
        raise
    except BaseException as error:  # A Rust panic is not a subclass of Exception.
        raise error_type(f"{prefix}: {format_error(error).rstrip('.')}.") from None


@contextmanager
def suppress_log_warnings(logger_name: str) -> Iterator[None]:
    """Set the level of `logger_name` to ERROR inside the block, to hide a library's redundant warnings."""
    logger = logging.getLogger(logger_name)
    original_level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(original_level)


def format_error(error: BaseException) -> str:
    """Return the message of `error` as one line, truncated to MAX_MESSAGE_CHARACTERS."""
    message = " ".join(line.strip() for line in str(error).splitlines())
    return message if len(message) <= MAX_MESSAGE_CHARACTERS else message[:MAX_MESSAGE_CHARACTERS] + "..."
