"""Lay out a text's chunks, tokens and merges as data that every view draws from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from math import inf
from operator import attrgetter
from typing import Any, NamedTuple

import bpe
from bpe.added import AllowSpecial
from bpe.explain import ChunkSteps
from probes.base.errors import InputError
from probes.measures.tokenizer_loading import get_named_sources
from probes.views.bidi_levels import compute_levels, find_visual_neighbors, split_lines

# Five of a terminal's 256 colors that color-blind readers can distinguish. Five suffice because a token has
# at most four neighbors: two in logical order, and two more in the visual order of bidirectional text.
BACKGROUNDS = ("#5fafff", "#ffd75f", "#ff87af", "#afffaf", "#87af5f")
COLOR_COUNT = len(BACKGROUNDS)
MAX_STEP_BYTES = 500  # A terminal redraws a chunk for each of its merges.


class Token(NamedTuple):
    """A token that exists from step `created_step` until just before step `merged_step`."""

    data: bytes
    id: int
    start: int  # The byte offset within the chunk.
    partial_characters: str  # The characters that the token's boundaries split.
    color_index: int
    created_step: int = 0
    merged_step: int | None = None
    rank: int | None = None  # The rank of the creating merge. None for a chunk that is taken whole.


@dataclass(frozen=True)
class Chunk:
    """One chunk of the text, with the tokens and bidirectional levels that a view draws."""

    text: str
    tokens: tuple[Token, ...]  # The tokens of every step, in logical order.
    levels: bytes  # The direction of each byte, as bidi_levels.py explains.
    line_starts: tuple[tuple[int, int], ...]  # The byte offset and base level of each line.

    def get_tokens_at(self, step: int) -> list[Token]:
        return [token for token in self.tokens if token.created_step <= step < (token.merged_step or inf)]

    @property
    def merged_tokens(self) -> list[Token]:
        """The tokens that this chunk's merges create, in step order."""
        return sorted((token for token in self.tokens if token.created_step), key=attrgetter("created_step"))


@dataclass(frozen=True)
class Panel:
    """One tokenizer's chunks and tokens for the text."""

    name: str
    chunks: tuple[Chunk, ...]
    step_count: int

    def at(self, step: int) -> list[Token]:
        """Return the tokens after `step` merges."""
        return [token for chunk in self.chunks for token in chunk.get_tokens_at(step)]

    @property
    def tokens(self) -> list[Token]:
        return self.at(self.step_count)

    def to_dict(self) -> dict[str, Any]:
        merged_tokens = [token for chunk in self.chunks for token in chunk.merged_tokens]
        steps = [{"id": token.id, "rank": token.rank, "token": token.data.hex()} for token in merged_tokens]
        return {
            "name": self.name,
            "chunks": [chunk.text for chunk in self.chunks],
            "ids": [token.id for token in self.tokens],
            "tokens": [token.data.hex() for token in self.tokens],
            "steps": steps,
        }


@dataclass(frozen=True)
class TokenLayout:
    """A text, and a panel of its chunks and tokens for each tokenizer."""

    text: str
    panels: tuple[Panel, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "tokenizers": [panel.to_dict() for panel in self.panels]}


def build_layout(
    tokenizers: Any,
    text: str,
    steps: bool = False,
    *,
    pattern: bpe.Pattern | None = None,
    allow_special: AllowSpecial = False,
) -> TokenLayout:
    """Lay out `text` under one tokenizer or source, a sequence of them, or a mapping from name to either."""
    if not isinstance(text, str):
        raise InputError(f"text (the second argument) must be a str, got {type(text).__name__}.")
    if steps and (byte_count := len(text.encode(errors="replace"))) > MAX_STEP_BYTES:
        raise InputError(f"With steps, text must have at most {MAX_STEP_BYTES} bytes, got {byte_count:,}.")
    panels = []
    for name, source in get_named_sources(tokenizers):
        tokenizer = bpe.load(source, pattern)
        chunks = tuple((trace_chunks if steps else encode_chunks)(tokenizer, text, allow_special))
        panels.append(Panel(name, chunks, sum(len(chunk.merged_tokens) for chunk in chunks) if steps else 0))
    return TokenLayout(text, tuple(panels))


class ChunkBuilder:
    """Builds the tokens and chunks of one text. A new token gets a color that no neighbor has."""

    def __init__(self, chunks: Sequence[str]) -> None:
        self.text = "".join(chunks).encode()
        self.chunk_offsets = [0, *accumulate(len(chunk.encode()) for chunk in chunks)]
        self.colors = bytearray([COLOR_COUNT]) * (len(self.text) + 1)  # By byte. COLOR_COUNT means unset.
        self.levels = bytearray()
        self.line_levels: dict[int, int] = {}  # By the line's first byte.
        self.visual_neighbors: dict[int, tuple[int, ...]] = defaultdict(tuple)
        for line in split_lines(chunks):
            (line_level, levels), start = compute_levels(line), len(self.levels)
            for left, right in find_visual_neighbors(levels):
                self.visual_neighbors[start + left] += (start + right,)
                self.visual_neighbors[start + right] += (start + left,)
            self.levels += levels
            self.line_levels[start] = line_level
        # Equal tokens and chunks share one object. With an object for each, Python's garbage collector
        # would traverse all of them repeatedly, and the time would grow faster than the text.
        self.intern_token, self.intern_chunk = cache(Token), cache(Chunk)

    def select_color(self, start: int, end: int, preferred_color: int) -> int:
        """Return the first color from `preferred_color` on that no neighbor of bytes `start:end` has."""
        neighbors = [start - 1, end]
        for offset in self.visual_neighbors.keys() & range(start, end) if self.visual_neighbors else ():
            neighbors += self.visual_neighbors[offset]
        used_colors = {self.colors[neighbor] for neighbor in neighbors if not start <= neighbor < end}
        candidates = [(preferred_color + shift) % COLOR_COUNT for shift in range(COLOR_COUNT)]
        # All colors can be in use only if the token spans several bidi runs.
        return next((color for color in candidates if color not in used_colors), candidates[0])

    def build_token(
        self, chunk_index: int, start: int, token_bytes: bytes, token_id: int, color_index: int | None = None
    ) -> Token:
        """Build a token at byte `start` of its chunk. It prefers `color_index`, or else the next color."""
        offset = self.chunk_offsets[chunk_index] + start
        end, next_color = offset + len(token_bytes), self.colors[offset - 1] + 1 if offset else 0
        color_index = self.select_color(offset, end, next_color if color_index is None else color_index)
        self.colors[offset:end] = [color_index] * len(token_bytes)
        partial_characters = find_partial_characters(self.text, offset, end)
        return self.intern_token(token_bytes, token_id, start, partial_characters, color_index)

    def build_tokens(self, chunk_index: int, tokens: Iterator[tuple[bytes, int]]) -> list[Token]:
        """Take the bytes and ids of as many `tokens` as fill the chunk `chunk_index`."""
        chunk_tokens, start = [], 0
        while self.chunk_offsets[chunk_index] + start < self.chunk_offsets[chunk_index + 1]:
            chunk_tokens.append(self.build_token(chunk_index, start, *next(tokens)))
            start += len(chunk_tokens[-1].data)
        return chunk_tokens

    def build_chunk(self, chunk_index: int, tokens: Sequence[Token]) -> Chunk:
        start, end = self.chunk_offsets[chunk_index : chunk_index + 2]
        line_offsets = filter(self.line_levels.__contains__, range(start, end))
        line_starts = tuple((offset - start, self.line_levels[offset]) for offset in line_offsets)
        text, levels = self.text[start:end].decode(), bytes(self.levels[start:end])
        return self.intern_chunk(text, tuple(tokens), levels, line_starts)


def encode_chunks(tokenizer: bpe.Tokenizer, text: str, allow_special: AllowSpecial) -> Iterator[Chunk]:
    """Yield the chunks of `text` with the tokens that `encode` returns."""
    ids = tokenizer.encode(text, allow_special=allow_special)
    chunk_texts = bpe.chunks(tokenizer, text, allow_special=allow_special)
    builder, tokens = ChunkBuilder(chunk_texts), zip(map(tokenizer.id_to_token, ids), ids, strict=True)
    for chunk_index in range(len(chunk_texts)):
        yield builder.build_chunk(chunk_index, builder.build_tokens(chunk_index, tokens))


def trace_chunks(tokenizer: bpe.Tokenizer, text: str, allow_special: AllowSpecial) -> Iterator[Chunk]:
    """Yield the chunks of `text` with their single bytes and every token that a merge creates."""
    traces = bpe.merge_steps(tokenizer, text, allow_special=allow_special)
    builder, initial_tokens, step = ChunkBuilder([trace.text for trace in traces]), [], 0
    for chunk_index, trace in enumerate(traces):
        # An added token is a whole chunk, and may be spelled like an ordinary token with another id.
        ids = (
            trace.ids
            if trace.initial_tokens == trace.tokens
            else [tokenizer.vocab[byte] for byte in trace.initial_tokens]
        )
        initial_tokens.append(builder.build_tokens(chunk_index, zip(trace.initial_tokens, ids, strict=True)))
    for chunk_index, tokens in enumerate(initial_tokens):
        consumed_tokens: list[Token] = []
        for span, token_id, rank in iter_merges(traces[chunk_index]):
            step += 1
            consumed_tokens += [token._replace(merged_step=step) for token in tokens[span]]
            left, token_bytes = tokens[span][0], b"".join(token.data for token in tokens[span])
            token = builder.build_token(chunk_index, left.start, token_bytes, token_id, left.color_index)
            tokens[span] = [token._replace(created_step=step, rank=rank)]
        yield builder.build_chunk(chunk_index, sorted(consumed_tokens + tokens, key=attrgetter("start")))


def build_chunk_from_pieces(pieces: Sequence[bytes]) -> Chunk:
    """Lay out a short text that is already split, on one line and without ids. Invalid bytes become "?"."""
    text = b"".join(pieces).decode(errors="surrogateescape").encode(errors="replace").decode()
    builder = ChunkBuilder([text.replace("\n", " ")])
    return builder.build_chunk(0, builder.build_tokens(0, ((piece, -1) for piece in pieces)))


def iter_merges(trace: ChunkSteps) -> Iterator[tuple[slice, int, int | None]]:
    """Yield the slice of the token list that each step merges, the resulting id, and the merge's rank."""
    for step in trace.steps:
        yield slice(step.index, step.index + 2), step.id, step.rank
    if len(trace.initial_tokens) - len(trace.steps) > len(trace.tokens):
        yield slice(None), trace.ids[0], None  # The chunk is a token that merges cannot reach.


def find_partial_characters(text: bytes, start: int, end: int) -> str:
    """Return the characters that a boundary at `start` or `end` falls inside."""
    characters = {}
    for boundary in (start, end):
        lead_offset = boundary
        while lead_offset < len(text) and text[lead_offset] & 0xC0 == 0x80:
            lead_offset -= 1
        if lead_offset < boundary:
            characters[lead_offset] = text[lead_offset : lead_offset + 4].decode(errors="ignore")[0]
    return "".join(characters.values())
