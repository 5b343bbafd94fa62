"""The hashes and the command with which a reader can verify and reproduce a comparison."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from probes.base.shell_commands import CommandOptions, format_shell_command
from probes.comparison.holdout import CorpusOrigin, HoldoutSplit
from probes.comparison.variants import Variant
from probes.corpora import batch_documents
from probes.training.options import DocumentsByLabel


def build_text_records(
    texts: DocumentsByLabel, origins: Mapping[str, CorpusOrigin]
) -> Iterator[dict[str, Any]]:
    """Yield the origin of each corpus in `texts`, with the count and the hash of its documents."""
    for label, documents in texts.items():
        digest = hashlib.sha256()  # Of the documents in UTF-8, each followed by a line feed.
        for block in batch_documents(documents):
            digest.update("\n".join([*block, ""]).encode())
        origin = origins[label]._asdict()
        yield {**origin, "corpus": label, "documents": len(documents), "sha256": digest.hexdigest()}


def build_command(
    split: HoldoutSplit,
    variants: Sequence[Variant],
    vocab_sizes: Sequence[int],
    other_options: CommandOptions,
) -> str | None:
    """Return the command that gives the same numbers, or None if some input has no command-line form."""
    if split.command_options is None or any(variant.command_options is None for variant in variants):
        return None
    options = [option for variant in variants for option in variant.command_options or ()]
    if len(set(options)) < len(options):  # Only Python can give one pattern two names.
        return None
    if not all(variant.has_fixed_size for variant in variants):
        options += [("vocab-size", vocab_size) for vocab_size in vocab_sizes]
    sources = [origin.source for origin in split.training_origins.values()]
    return format_shell_command("compare", sources, [*options, *other_options, *split.command_options])
