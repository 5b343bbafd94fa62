"""The errors that the regex compiler and the matchers share."""

from bpe.errors import PatternError


class UnsupportedSyntaxError(Exception):
    """Raised for a valid regex that a matcher does not support. The caller uses a more general matcher."""


def make_empty_match_error(regex: str) -> PatternError:
    return PatternError(
        f"The pattern {regex!r:.60} can match the empty string, but a chunk needs at least one character."
    )


def make_timeout_error(regex: str) -> PatternError:
    return PatternError(f"The pattern {regex!r:.60} timed out, because it backtracks excessively.")
