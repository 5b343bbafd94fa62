"""Align the pre-tokenized text with the original text, to compute the offsets of tokens.

The two differ if the tokenizer has a normalizer, a prefix space, or added tokens that strip whitespace. The
*span* of a pre-tokenized byte is the (start, end) range of bytes in the original text that produced it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bpe.added import AddedToken, AllowSpecial
from bpe.batches import Array, pack_bytes
from bpe.pretokenization.normalizer import iter_normalizer_sections, load_huggingface_normalizer
from bpe.pretokenization.pretokenizer import Pretokenizer
from bpe.pretokenization.stages import split_pieces


def compute_byte_spans(pretokenizer: Pretokenizer, text: str, allow_special: AllowSpecial) -> Array:
    """Return a row for each pre-tokenized byte of `text`: the (start, end) byte range that produced it."""
    matchers = pretokenizer.get_matchers(allow_special)
    byte_offsets = compute_byte_offsets(text)
    span_arrays = [np.empty((0, 2), np.int64)]
    for raw_segment, raw_start, raw_end in matchers.raw_matcher.iter_segments(text):
        if isinstance(raw_segment, AddedToken):
            token_span = byte_offsets[[raw_start, raw_end]]
            span_arrays.append(np.tile(token_span, (len(raw_segment.text.encode()), 1)))
            continue
        normalized_text = pretokenizer.normalize_text(raw_segment)
        normalized_offsets = compute_byte_offsets(normalized_text)
        section_spans = iter_normalized_spans(pretokenizer, raw_segment, int(byte_offsets[raw_start]))
        normalized_spans = np.concatenate(list(section_spans))
        for segment, start, end in matchers.normalized_matcher.iter_segments(normalized_text):
            spans = normalized_spans[normalized_offsets[start] : normalized_offsets[end]]
            if isinstance(segment, AddedToken):
                span_arrays.append(np.tile([spans[0, 0], spans[-1, 1]], (len(segment.text.encode()), 1)))
            else:
                span_arrays.append(insert_prefix_space_spans(pretokenizer, segment, spans))
    return np.concatenate(span_arrays)


def compute_byte_offsets(text: str) -> Array:
    """Return the UTF-8 offset of each character of `text`, followed by the total length."""
    return np.flatnonzero(np.frombuffer(text.encode() + b"\0", np.uint8) & 0xC0 != 0x80)


def iter_normalized_spans(pretokenizer: Pretokenizer, text: str, byte_offset: int) -> Iterator[Array]:
    """Yield, for each section of `text`, the source range of each normalized byte, plus `byte_offset`."""
    config = pretokenizer.normalizer
    for section in iter_normalizer_sections(config, text) if config else [text]:
        byte_count = len(section.encode())
        if config is None or pretokenizer.normalize_text(section) == section:
            yield byte_offset + np.arange(byte_count)[:, None] + [0, 1]
        else:
            yield byte_offset + compute_normalizer_spans(load_huggingface_normalizer(config), section)
        byte_offset += byte_count


def compute_normalizer_spans(normalizer: Any, text: str) -> Array:
    """Return the byte range in `text` that produces each byte of the normalized text.

    The tokenizers library reports offsets only for splits, so `text` is split into single characters.
    """
    import tokenizers

    text_bytes = text.encode()
    pretokenized_string = tokenizers.PreTokenizedString(text)
    pretokenized_string.normalize(normalizer.normalize)
    tokenizers.pre_tokenizers.Split(tokenizers.Regex(r"[\s\S]"), "isolated").pre_tokenize(pretokenized_string)
    splits = pretokenized_string.get_splits("original", "byte")
    spans: list[tuple[int, int]] = []
    for next_index, (character, (start, end), _) in enumerate(splits, 1):
        # A mark that was composed into this character is in no split, so extend the span to the next split.
        next_start = splits[next_index][1][0] if next_index < len(splits) else len(text_bytes)
        end = max(end, next_start)
        character_bytes = character.encode()
        if character_bytes == text_bytes[start:end]:
            spans += [(offset, offset + 1) for offset in range(start, end)]
        else:
            spans += [(start, end)] * len(character_bytes)
    return np.array(spans, np.int64).reshape(-1, 2)


def insert_prefix_space_spans(pretokenizer: Pretokenizer, text: str, spans: Array) -> Array:
    """Insert an empty span into `spans` for each prefix space that the pre-tokenizer adds to `text`."""
    if pretokenizer.prefix_space is None:
        return spans
    preceding_stages = pretokenizer.stages[: pretokenizer.prefix_space]
    text_bytes, bounds = split_pieces(pack_bytes([text.encode()]), preceding_stages)
    piece_starts = [start for start in bounds[:-1].tolist() if text_bytes[start] != ord(" ")]
    return np.insert(spans, piece_starts, spans[piece_starts][:, [0, 0]], axis=0)
