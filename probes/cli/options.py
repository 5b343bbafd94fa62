"""Arguments and options that several commands share."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from probes.base.errors import InputError

CORPUS_HELP = (
    "Files, directories, globs, - for standard input, or names such as sample:hi and ntrex:hin. "
    "LABEL=PATH sets a corpus's label."
)
PATTERN_HELP = (
    "A regex, or a name: gpt2, cl100k, o200k, llama3, llama4, qwen or none. Add +marks or +joiners to a name."
)
PATTERN_OVERRIDE_HELP = "The pattern for a rank file, or a replacement pattern. Does not retrain."
TOKENIZER_HELP = "A saved file, a directory, a tiktoken name or a Hugging Face name."

CorporaArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[CORPUS]...", help=CORPUS_HELP, show_default=False)
]
TextCorpora = Annotated[
    list[str] | None,
    typer.Option("--text", metavar="CORPUS...", help=f"{CORPUS_HELP} Takes one or more."),
]
TokenizerSource = Annotated[str, typer.Argument(metavar="TOKENIZER", help=TOKENIZER_HELP)]
TokenizerSources = Annotated[list[str], typer.Argument(metavar="TOKENIZER...", help=TOKENIZER_HELP)]
RankFilePattern = Annotated[str | None, typer.Option("--pattern", metavar="P", help=PATTERN_OVERRIDE_HELP)]
FieldOption = Annotated[
    str | None, typer.Option("--field", metavar="NAME", help="The field or column that holds the text.")
]
EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", metavar="CODEC", help="The corpus files' encoding, such as cp1256."),
]
WholeFiles = Annotated[
    bool, typer.Option("--whole-files", help="Each file is one document, as for source code.")
]
DocumentSeparator = Annotated[
    str | None,
    typer.Option(
        "--document-separator", metavar="TEXT", help="Documents end at this text, not at line breaks."
    ),
]
NormalizeOption = Annotated[
    str | None, typer.Option("--normalize", metavar="FORM", help="NFC, NFD, NFKC or NFKD.")
]
MixOption = Annotated[
    float | None,
    typer.Option(
        "--mix",
        metavar="ALPHA",
        help="Weight each corpus by its size to this power: 0 is equal weights, 1 the default.",
    ),
]
SpecialTokenOption = Annotated[
    list[str] | None,
    typer.Option(
        "--special", metavar="[ROLE=]TOKEN", help="A special token, such as 'eos=<|end|>'. Repeatable."
    ),
]
TokenizerOutputFile = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="Where to save the tokenizer.")
]
ParallelFlag = Annotated[
    bool, typer.Option("--parallel", help="The measured texts translate each other line by line.")
]
AllowSpecial = Annotated[bool, typer.Option("--allow-special", help="Match special tokens in the text.")]
ForceFlag = Annotated[bool, typer.Option("--force", help="Replace an existing output file of any kind.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
HtmlFile = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Also write a self-contained page.")
]


class OptionCheckingCommand(TyperCommand):
    """A command that rejects repeated single-value options and records option order in `meta["order"]`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--text" in args:
            preceding_values = self.make_parser(ctx).parse_args(args[: args.index("--text")])[0]
            # In `probe --text CORPUS TOKENIZER`, the last value is the positional argument.
            if preceding_values.get(self.params[0].name or ""):
                args = repeat_text_option(args)
        given_options = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given_options:
            value_count = given_options.count(option)
            if value_count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise InputError(f"{option.opts[0]} takes one value, but got {value_count}.")
        ctx.meta["order"] = [option.name for option in given_options]
        return super().parse_args(ctx, args)


def repeat_text_option(arguments: list[str]) -> list[str]:
    """Rewrite `--text a b` as `--text a --text b`, because Typer options cannot be variadic."""
    rewritten_arguments, is_after_text_option = arguments[:1], False
    for previous_argument, argument in pairwise(arguments):
        is_option = argument.startswith("-") and argument != "-"
        if is_after_text_option and not is_option:
            rewritten_arguments.append("--text")
        rewritten_arguments.append(argument)
        is_after_text_option = previous_argument == "--text" or (is_after_text_option and not is_option)
    return rewritten_arguments
