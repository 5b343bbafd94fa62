"""The exceptions with which a check rejects an answer."""

import regex

# `repr` does not escape these marks, although they are invisible or would combine with a quotation mark.
INVISIBLE_MARKS = regex.compile(r"[\ufe0f\u20e3]|(?<!\p{L}\p{M}*)\p{M}")


class CheckError(Exception):
    """An answer failed a check. `message_lines` describe the failure, and `hint` says what to change."""

    def __init__(self, *message_lines: str, hint: str | None = None) -> None:
        super().__init__(INVISIBLE_MARKS.sub(lambda mark: ascii(mark[0])[1:-1], "\n".join(message_lines)))
        self.hint = hint


class WrongResultError(CheckError):
    """The answer returned a wrong result."""


class AnswerRaisedError(CheckError):
    """The answer raised an exception, which is stored in `__cause__`. The message shows the failing call."""


class UnavailableError(CheckError):
    """The check could not run, because a required download failed."""
