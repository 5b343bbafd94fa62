"""Split text with the stages of a pattern. No text is lost: text between two matches is also a chunk.

Each stage runs on the fastest matcher that supports it: a DFA, the backtracking matcher, or `regex`.
"""

import time
from itertools import pairwise

import numpy as np
import regex

from bpe import limits
from bpe.batches import Array, Pieces, encode_utf8, pack_bytes
from bpe.engine.regex.backtracking import compile_backtracker, split_with_backtracker
from bpe.engine.regex.dfa import DFA, compile_dfa
from bpe.engine.regex.dfa_matcher import split_with_dfa
from bpe.engine.regex.errors import make_empty_match_error, make_timeout_error
from bpe.engine.regex.unicode16 import substitute_newer_characters
from bpe.patterns import DEFAULT_PATTERN, Pattern, resolve_stage, resolve_stages


def split(text: str, pattern: Pattern = DEFAULT_PATTERN) -> list[str]:
    """Return the chunks of `text`: `split("I'm 42", "cl100k")` is `["I", "'m", " ", "42"]`."""
    chunks = split_pieces(pack_bytes([encode_utf8(text)]), resolve_stages(pattern))
    return [chunk.decode() for chunk in chunks.to_list()]


def automaton_of(stage: str) -> DFA | None:
    """Return the DFA of a pattern name or regex, or None if it needs a backtracking matcher."""
    return compile_dfa(resolve_stage(stage))


def is_compiled(stage_regex: str) -> bool:
    """Return whether a compiled matcher supports `stage_regex`, so the `regex` package is not needed."""
    return bool(compile_dfa(stage_regex) or compile_backtracker(stage_regex))


def split_pieces(pieces: Pieces, stages: tuple[str, ...]) -> Pieces:
    """Split `pieces` with each regex of `stages` in turn. The result shares the buffer of `pieces`."""
    for stage in stages:
        chunk_bounds = split_with_dfa(stage, pieces)
        if chunk_bounds is None:
            chunk_bounds = split_with_backtracker(stage, pieces)
        if chunk_bounds is None:
            chunk_bounds = split_with_regex(stage, pieces)
        pieces = Pieces(pieces.data, chunk_bounds)
    return pieces


def split_with_regex(stage_regex: str, pieces: Pieces) -> Array:
    """Split `pieces` with the `regex` package and return the chunk bounds. Raise PatternError on timeout."""
    text_bytes, bounds = pieces
    compiled_regex = regex.compile(stage_regex)
    text = substitute_newer_characters(text_bytes[: bounds[-1]].decode(), stage_regex)
    is_character_start = np.frombuffer(text_bytes, np.uint8, bounds[-1] + 1) & 0xC0 != 0x80
    byte_offsets = np.flatnonzero(is_character_start)
    megabyte_count = len(text_bytes) / 1e6
    remaining_seconds = limits.REGEX_TIMEOUT_SECONDS + limits.REGEX_TIMEOUT_SECONDS_PER_MB * megabyte_count
    chunk_bounds = [0]  # In characters.
    for piece_start, piece_end in pairwise(np.searchsorted(byte_offsets, bounds).tolist()):
        start_time = time.thread_time()
        piece = text[piece_start:piece_end]
        try:
            # The timeout counts the CPU time of all threads, so hold the GIL with `concurrent=False`.
            for match in compiled_regex.finditer(piece, concurrent=False, timeout=max(remaining_seconds, 0)):
                match_start, match_end = match.span()
                if match_start >= match_end:
                    raise make_empty_match_error(stage_regex)
                if chunk_bounds[-1] < piece_start + match_start:
                    chunk_bounds.append(piece_start + match_start)
                chunk_bounds.append(piece_start + match_end)
        except TimeoutError, MemoryError:
            raise make_timeout_error(stage_regex) from None
        remaining_seconds -= time.thread_time() - start_time
        if chunk_bounds[-1] < piece_end:
            chunk_bounds.append(piece_end)
    return byte_offsets[chunk_bounds]
