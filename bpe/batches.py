"""Validate texts, and pack a batch of byte strings into one contiguous buffer for the kernels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpe import limits
from bpe.errors import TextError

type Array = NDArray[Any]
# Every buffer ends with this padding, because kernels read 24 bytes at a time, even past the last string.
BUFFER_PADDING = bytes(24)


class Pieces(NamedTuple):
    """Concatenated byte strings: piece `i` is `data[bounds[i]:bounds[i + 1]]`."""

    data: bytes
    bounds: Array

    def get_piece(self, index: int) -> bytes:
        return self.data[self.bounds[index] : self.bounds[index + 1]]

    def to_list(self) -> list[bytes]:
        return [self.data[start:end] for start, end in pairwise(self.bounds.tolist())]


def pack_bytes(byte_strings: Sequence[bytes]) -> Pieces:
    """Concatenate `byte_strings`: `[b"ab", b"c"]` gives `abc` plus padding, and the bounds 0, 2, 3."""
    lengths = np.fromiter(map(len, byte_strings), np.int64)
    return Pieces(b"".join([*byte_strings, BUFFER_PADDING]), compute_bounds(lengths))


def pack_texts(texts: Sequence[str]) -> Pieces:
    """Encode `texts` as UTF-8 into one buffer. Raise TextError if `encode_utf8` rejects a text."""
    try:
        packed_texts = pack_bytes(list(map(str.encode, texts)))
        if len(packed_texts.data) <= limits.MAX_TEXT_BYTES:
            return packed_texts
    except TypeError, UnicodeEncodeError:
        pass
    return pack_bytes(list(map(encode_utf8, texts)))  # The slow path validates each text separately.


def compute_bounds(lengths: Array) -> Array:
    """Return the prefix sums of `lengths`, starting with 0."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=bounds[1:], dtype=np.int64)
    return bounds


def encode_utf8(text: str) -> bytes:
    """Return `text` as UTF-8. Raise TextError if it is not a str, has a lone surrogate or is too long."""
    try:
        text_bytes = str.encode(text)
    except TypeError:
        raise make_text_type_error(text) from None
    except UnicodeEncodeError as error:
        surrogate = f"U+{ord(text[error.start]):04X}"
        raise TextError(f"The text has a lone surrogate, {surrogate}, at position {error.start}.") from None
    if len(text_bytes) > limits.MAX_TEXT_BYTES:
        raise TextError(
            f"The text has {len(text_bytes):,} bytes, over the limit of {limits.MAX_TEXT_BYTES:,} bytes. "
            "Split it into documents."
        )
    return text_bytes


def reject_data_frame(texts: object) -> None:
    """Raise TextError if `texts` is a DataFrame, whose iterator yields column names instead of documents."""
    if hasattr(texts, "columns"):
        raise TextError(f'texts is a {type(texts).__name__}. Pass one of its columns, such as table["text"].')


def make_text_type_error(invalid_text: object) -> TextError:
    return TextError(f"A text must be a str, not {type(invalid_text).__name__}.")
