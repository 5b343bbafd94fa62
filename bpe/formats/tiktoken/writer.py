"""Export to tiktoken, which supports one regex and uses one number as both id and rank."""

import base64
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from bpe.analysis.pattern_coverage import uncovered_text
from bpe.engine.encoding.encoder_tables import build_encoder_tables
from bpe.errors import FormatError, wrap_library_errors
from bpe.formats.dialects.regex_compatibility import split_disagreement
from bpe.formats.dialects.translation import translate_to_library
from bpe.formats.export_check import check_exported_ids
from bpe.formats.interfaces import Exportable
from bpe.formats.tiktoken.reader import SETTINGS_FORMAT
from bpe.vocabulary import Vocabulary

if TYPE_CHECKING:
    import tiktoken


def build_encoding(tokenizer: Exportable) -> tiktoken.Encoding:
    """Return a `tiktoken.Encoding` that is verified to give the same ids as `tokenizer`."""
    return build_verified_encoding(tokenizer, build_settings(tokenizer), dict(tokenizer.vocabulary.ids))


def build_verified_encoding(
    tokenizer: Exportable, settings: dict[str, Any], ranks: dict[bytes, int]
) -> tiktoken.Encoding:
    import tiktoken

    with wrap_library_errors("tiktoken cannot build the encoding"):
        encoding = tiktoken.Encoding(
            "bpelab",
            pat_str=settings["pat_str"],
            mergeable_ranks=ranks,
            special_tokens=settings["special_tokens"],
        )
    check_exported_ids(tokenizer, "tiktoken", lambda text: encoding.encode(text, allowed_special="all"))
    return encoding


def build_settings(tokenizer: Exportable) -> dict[str, Any]:
    """Return the pattern, special tokens and roles. Raise FormatError if tiktoken cannot run `tokenizer`."""
    error_message = (
        find_pattern_error(tokenizer)
        or find_added_token_error(tokenizer)
        or find_rank_error(tokenizer.vocabulary)
    )
    if error_message:
        raise FormatError(f"This tokenizer cannot be exported to tiktoken. {error_message}")
    return {
        "format": SETTINGS_FORMAT,
        "pat_str": translate_to_library(tokenizer.pretokenizer.stages[0], "tiktoken"),
        "special_tokens": {token.text: token.id for token in tokenizer.pretokenizer.added_tokens},
        "roles": dict(tokenizer.roles),
        "rank_count": len(tokenizer.vocabulary),
    }


def format_rank_file(vocabulary: Vocabulary) -> bytes:
    ranked_tokens = sorted(vocabulary.tokens.items())
    return b"".join(b"%s %d\n" % (base64.b64encode(token) or b"=", rank) for rank, token in ranked_tokens)


def find_pattern_error(tokenizer: Exportable) -> str | None:
    if tokenizer.pretokenizer.normalizer is not None:
        return "tiktoken does not support a normalizer."
    if tokenizer.pretokenizer.prefix_space is not None:
        return "tiktoken does not support a prefix space."
    stages = tokenizer.pretokenizer.stages
    if len(stages) == 1 and (coverage := uncovered_text(stages)).text is not None:
        return f"tiktoken drops unmatched text, and would lose {coverage.lost!r} in {coverage.text!r}."
    disagreement = split_disagreement(stages, "tiktoken")
    return disagreement.message if disagreement else None


def find_added_token_error(tokenizer: Exportable) -> str | None:
    if tokenizer.raw_entries:
        return f"tiktoken does not support decode-only tokens, such as the id {min(tokenizer.raw_entries)}."
    for token in tokenizer.pretokenizer.added_tokens:
        if not token.special:
            return f"The added token {token.text!r} is not special, which tiktoken does not support."
        if token.lstrip or token.rstrip or token.single_word:
            return f"The token {token.text!r} has lstrip, rstrip or single_word, which tiktoken lacks."
    for prefix, text in pairwise(sorted(token.text for token in tokenizer.pretokenizer.added_tokens)):
        if text.startswith(prefix):
            return f"The special token {text!r} starts with {prefix!r}, and tiktoken may match either."
    return None


def find_rank_error(vocabulary: Vocabulary) -> str | None:
    """Return an error message unless all bytes exist, ids increase with rank and all tokens are reachable."""
    if missing_bytes := vocabulary.missing_bytes:
        example = f"0x{missing_bytes[0]:02X}"
        return (
            f"tiktoken needs all 256 bytes, but the vocabulary lacks {len(missing_bytes)}, such as {example}."
        )
    merged_ids = vocabulary.merge_ids[:, 2]
    if len(inversions := np.flatnonzero(merged_ids[1:] < merged_ids[:-1])):
        earlier_id, later_id = merged_ids[inversions[0] : inversions[0] + 2]
        return f"tiktoken merges in id order, but the id {earlier_id} has a lower rank than {later_id}."

    _, _, merged_lengths = build_encoder_tables(vocabulary)
    # tiktoken encodes a chunk that is a token as that token, and merges any two tokens that form a third.
    is_unreachable = merged_lengths == 2 if vocabulary.whole_chunks else merged_lengths > 1
    if len(unreachable_indexes := np.flatnonzero(is_unreachable)):
        token = list(vocabulary.ids)[unreachable_indexes[0]]
        return f"No merge sequence produces the token {token!r}, but tiktoken would output it."
    return None
