"""Differential testing of a pattern: check that tiktoken or Hugging Face splits text as bpelab does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, combinations, pairwise

import numpy as np
import regex

from bpe.analysis.pattern_coverage import find_unmatched_characters
from bpe.analysis.regex_test_texts import generate_test_texts, list_atoms, try_match_atom
from bpe.batches import pack_bytes
from bpe.engine.regex.lexer import SET_ITEM
from bpe.engine.regex.unicode16 import get_code_points, join_code_points, substitute_newer_characters
from bpe.errors import FormatError, PatternError, wrap_library_errors
from bpe.formats.dialects.translation import get_library_title, translate_from_library, translate_to_library
from bpe.patterns import PATTERNS, Pattern, Regex, resolve_stages
from bpe.pretokenization.stages import split_pieces

type Chunks = tuple[str, ...]

NAMED_CLASS = re.compile(r"\\[pP].+|\\[wWhHXR]|\[:.+:\]")
GENERAL_CATEGORY = re.compile(r"\\[pP]\{[LMNPSZC][a-z]?\}")


@dataclass(frozen=True)
class SplitDisagreement:
    """Why a library cannot use a pattern. If the library splits differently, `text` is a counterexample."""

    message: str
    text: str | None = None
    ours: Chunks = ()  # The chunks of `text` in bpelab.
    theirs: Chunks = ()  # The chunks of `text` in the library.

    def __str__(self) -> str:
        return self.message


def split_disagreement(pattern: Pattern, library: str) -> SplitDisagreement | None:
    """Return how `library`, "tiktoken" or "huggingface", splits differently under `pattern`, or None."""
    get_library_title(library)  # Raises for an unknown library.
    stages = resolve_stages(pattern)
    if library == "tiktoken" and len(stages) > 1:
        return SplitDisagreement(f"tiktoken supports one regex, but pattern has {len(stages)} stages.")
    disagreements = (compare_splits(stage, translate_to_library(stage, library), library) for stage in stages)
    return next(filter(None, disagreements), None)


def import_library_regex(library_regex: str, library: str) -> Regex:
    """Translate `library_regex` to bpelab's dialect. Raise FormatError if the result splits differently."""
    stage = translate_from_library(library_regex, library)
    if stage in PATTERNS.values():
        return stage
    try:
        resolve_stages(stage)  # Raises for an invalid regex.
        disagreement = compare_splits(stage, library_regex, library, should_ignore_gaps=True)
    except PatternError as error:
        raise FormatError(f"The split pattern is not supported. {error}") from None
    if disagreement:
        raise FormatError(f"The split pattern is not supported. {disagreement}")
    return stage


@lru_cache(maxsize=64)
def compare_splits(
    stage: str, library_regex: str, library: str, should_ignore_gaps: bool = False
) -> SplitDisagreement | None:
    """Return the first test text that `stage` in bpelab and `library_regex` in `library` split differently.

    With `should_ignore_gaps`, the library may omit the text that the pattern does not match.
    """
    try:
        split_with_library(library_regex, library, [])  # Raises if the library cannot compile the regex.
        set_items = {set_item for atom in list_atoms(stage) for set_item in SET_ITEM.findall(atom)}
        named_classes = sorted(filter(needs_exhaustive_check, set_items))
        mismatches = "".join(find_class_mismatches(named_class, library) for named_class in named_classes)
        texts = generate_test_texts([stage], mismatches)
        library_splits = split_with_library(library_regex, library, texts)
    except FormatError as error:
        return SplitDisagreement(str(error))
    bpelab_splits = split_with_bpelab(stage, texts)
    for text, chunks, library_chunks in zip(texts, bpelab_splits, library_splits, strict=True):
        if chunks == library_chunks:
            continue
        if should_ignore_gaps and is_missing_only_gaps(stage, text, chunks, library_chunks):
            continue
        library_title = get_library_title(library)
        message = (
            f"{library_title} splits {text!r} into {list(library_chunks)}, and bpelab into {list(chunks)}."
        )
        # Escape marks, which would otherwise combine with the preceding quote.
        message = regex.sub(r"\p{M}", lambda mark: ascii(mark.group())[1:-1], message)
        return SplitDisagreement(message, text, chunks, library_chunks)
    return None


def is_missing_only_gaps(stage: str, text: str, chunks: Chunks, library_chunks: Chunks) -> bool:
    """Return whether `library_chunks` equals `chunks` without the text that `stage` does not match."""
    remaining_chunks = iter(chunks)
    is_subsequence = all(chunk in remaining_chunks for chunk in library_chunks)
    matched_length = len("".join(library_chunks))
    return is_subsequence and matched_length + len(find_unmatched_characters(text, [stage])) == len(text)


def split_with_bpelab(stage: str, texts: Sequence[str]) -> list[Chunks]:
    packed_texts = pack_bytes([text.encode() for text in texts])
    packed_chunks = split_pieces(packed_texts, (stage,))
    chunks = [chunk.decode() for chunk in packed_chunks.to_list()]
    text_bounds = np.searchsorted(packed_chunks.bounds, packed_texts.bounds).tolist()
    return [tuple(chunks[start:end]) for start, end in pairwise(text_bounds)]


def split_with_library(library_regex: str, library: str, texts: Sequence[str]) -> list[Chunks]:
    with wrap_library_errors(f"{get_library_title(library)} rejects the regex"):
        if library == "huggingface":
            import tokenizers

            splitter = tokenizers.pre_tokenizers.Split(tokenizers.Regex(library_regex), "isolated")
            return [tuple(chunk for chunk, _ in splitter.pre_tokenize_str(text)) for text in texts]

        import tiktoken

        # tiktoken does not expose its chunks, so make every substring a token: each chunk is then one id.
        substrings = {
            text[start:end] for text in texts for start, end in combinations(range(len(text) + 1), 2)
        }
        tokens = list(substrings | {""})
        ranks = {token.encode(): rank for rank, token in enumerate(tokens)}
        encoding = tiktoken.Encoding("split", pat_str=library_regex, mergeable_ranks=ranks, special_tokens={})
        return [tuple(tokens[rank] for rank in encoding.encode_ordinary(text)) for text in texts]


def needs_exhaustive_check(set_item: str) -> bool:
    """Return whether `set_item` is a class that libraries may define differently.

    General categories are exempt, because the test suite compares them on every character.
    """
    return bool(NAMED_CLASS.fullmatch(set_item)) and not GENERAL_CATEGORY.fullmatch(set_item)


@cache
def get_all_characters() -> str:
    """Return every character of the Unicode planes that are in use."""
    return join_code_points(np.r_[:0xD800, 0xE000:0x33500, 0xE0000:0xE0200])


@lru_cache(maxsize=256)
def find_class_mismatches(named_class: str, library: str) -> str:
    """Return the first and last character on which bpelab and `library` disagree for `named_class`."""
    text = get_all_characters()
    bpelab_mask = try_match_atom(f"[{named_class}]", substitute_newer_characters(text, named_class))
    bpelab_matches = get_code_points(text)[bpelab_mask]
    library_matches = get_code_points(extract_library_matches(f"[{named_class}]+", library, text))
    mismatches = join_code_points(np.setxor1d(bpelab_matches, library_matches, assume_unique=True))
    return mismatches[:1] + mismatches[-1:]


def extract_library_matches(library_regex: str, library: str, text: str) -> str:
    """Return the concatenated matches of `library_regex` in `text`, according to `library`."""
    with wrap_library_errors(f"{get_library_title(library)} rejects the regex"):
        if library == "huggingface":
            import tokenizers

            compiled_regex = tokenizers.Regex(library_regex)
            splitter = tokenizers.pre_tokenizers.Split(compiled_regex, "removed", invert=True)
            return "".join(chunk for chunk, _ in splitter.pre_tokenize_str(text))

        import tiktoken

        ranks = {token: rank for rank, token in enumerate(chain(map(int.to_bytes, range(256)), [b""]))}
        encoding = tiktoken.Encoding("bytes", pat_str=library_regex, mergeable_ranks=ranks, special_tokens={})
        return encoding.decode(encoding.encode_ordinary(text))
