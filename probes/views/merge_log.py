"""Format one merge of a training run for a terminal."""

from rich.text import Text

import bpe
from probes.views.escaping import format_token


def format_merge(merge: bpe.Merge) -> Text:
    """Format the new id, the merged pair and its count, and then the next most frequent pairs."""
    merge_text = f"{format_pair(merge.pair)} → {format_token(b''.join(merge.pair))}"
    line = Text.assemble(f"{merge.id:>5}  ", (merge_text, "bold"), f"  count {merge.count:,}")
    if merge.runners_up:
        runner_up_text = ", ".join(f"{format_pair(pair)} ({count:,})" for pair, count in merge.runners_up)
        line.append(f"\n       next: {runner_up_text}", "dim")
    return line


def format_pair(pair: tuple[bytes, bytes]) -> str:
    return " + ".join(map(format_token, pair))
