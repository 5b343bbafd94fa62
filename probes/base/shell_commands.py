"""Format the shell command that reproduces a result."""

import os
import shlex
from collections.abc import Sequence
from numbers import Real

type CommandOptions = tuple[tuple[str, object], ...]  # Such as (("seed", 3), ("parallel", True)).

SHELL_ESCAPES = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}


def format_shell_command(
    subcommand: str, operands: Sequence[object], options: Sequence[tuple[str, object]]
) -> str | None:
    """Format a command, omitting None and False options. Return None if an argument is not a scalar."""
    argument_values = [*operands, *(value for _, value in options)]
    if not all(isinstance(value, str | os.PathLike | Real | None) for value in argument_values):
        return None
    positional_arguments = list(map(str, operands))
    option_arguments = [
        f"--{option}" if value is True else f"--{option}={value}"
        for option, value in options
        if value is not None and value is not False
    ]
    arguments = [*positional_arguments, *option_arguments]
    if any(operand.startswith("-") for operand in positional_arguments):
        arguments = [*option_arguments, "--", *positional_arguments]
    return " ".join(map(quote_argument, ["bpelab", subcommand, *arguments]))


def quote_argument(argument: str) -> str:
    """Quote `argument` for a shell, with $'...' escapes if it contains unprintable characters."""
    if argument.isprintable():
        return shlex.quote(argument)
    return f"$'{''.join(map(escape_character, argument))}'"


def escape_character(character: str) -> str:
    octal_escapes = "".join(f"\\{byte:03o}" for byte in character.encode(errors="surrogateescape"))
    return SHELL_ESCAPES.get(character, character if character.isprintable() else octal_escapes)
