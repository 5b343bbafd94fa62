"""The tokens, their ids and their merges. This module validates every invariant that the kernels rely on."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from bpe import limits
from bpe.batches import BUFFER_PADDING, Array, pack_bytes
from bpe.engine.merge_reconstruction import find_token_splits
from bpe.errors import TextError, VocabularyError
from bpe.minimal import Pair

MISSING_BYTE_ID = -1

# GPT-2's mapping from bytes to printable characters, which Hugging Face uses too.
# Unprintable bytes map to U+0100 and above, so a space is "Ġ".
PRINTABLE_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
UNPRINTABLE_BYTES = [byte for byte in range(256) if byte not in PRINTABLE_BYTES]
BYTE_TO_UNICODE = "".join(
    chr(byte if byte in PRINTABLE_BYTES else 0x100 + UNPRINTABLE_BYTES.index(byte)) for byte in range(256)
)


class Vocabulary:
    """Tokens with their ids, and merges in rank order. Ids may have gaps, and need not follow the ranks.

    With `whole_chunks`, a chunk that is itself a token encodes to that token without merging, as in tiktoken
    and in Hugging Face under `ignore_merges`. If `merges` is None, the ids are tiktoken's ranks: any two
    tokens that concatenate to a third may merge, and the lower resulting id has priority.
    """

    def __init__(
        self, ids: Mapping[bytes, int], merges: Sequence[Pair] | None = None, *, whole_chunks: bool = False
    ) -> None:
        self.ids = dict(ids)
        self.whole_chunks = whole_chunks or merges is None
        self.token_ids = validate_ids(list(self.ids.values()))
        if not set(map(type, self.ids)) <= {bytes}:
            invalid_token = next(token for token in self.ids if type(token) is not bytes)
            raise VocabularyError(f"A token must be bytes, not {invalid_token!r:.60}.")
        check_vocabulary_bytes(sum(map(len, self.ids)))
        self.packed_tokens = pack_bytes(list(self.ids))  # In the same order as `token_ids`.
        byte_ids = [self.ids.get(bytes([byte]), MISSING_BYTE_ID) for byte in range(256)]
        self.byte_ids = np.array(byte_ids, np.int32)
        self.missing_bytes = np.flatnonzero(self.byte_ids == MISSING_BYTE_ID).tolist()
        # A row for each rank: the left id, the right id and the merged id.
        self.merge_ids = self.reconstruct_merge_ids() if merges is None else self.look_up_merge_ids(merges)

    @classmethod
    def from_single_bytes(cls) -> Self:
        """Return the base vocabulary for training: 256 tokens, where each byte's id is its value."""
        return cls({bytes([byte]): byte for byte in range(256)}, [])

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.__reduce__() == other.__reduce__()

    def __reduce__(self) -> tuple[object, ...]:
        return rebuild, (self.ids, self.merges, self.whole_chunks)

    @cached_property
    def tokens(self) -> dict[int, bytes]:
        """A mapping from each id to its token."""
        return {token_id: token for token, token_id in self.ids.items()}

    @cached_property
    def merges(self) -> tuple[Pair, ...]:
        return self.look_up_token_pairs(self.merge_ids)

    def copy_truncated(self, vocab_size: int) -> Vocabulary:
        """Return a copy with the byte tokens and the earliest merged tokens, up to `vocab_size` in total."""
        byte_ids = self.byte_ids[self.byte_ids != MISSING_BYTE_ID].tolist()
        if not isinstance(vocab_size, int | np.integer) or vocab_size < len(byte_ids):
            raise VocabularyError(
                f"vocab_size must be an integer of at least {len(byte_ids)}, not {vocab_size!r}."
            )
        # Order tokens by their first merge. A token that no merge produces precedes the next higher id.
        merged_ids = self.merge_ids[:, 2]
        unmerged_ids = np.setdiff1d(self.token_ids, merged_ids)
        insert_indexes = np.searchsorted(np.maximum.accumulate(merged_ids), unmerged_ids)
        ordered_ids = np.insert(merged_ids, insert_indexes, unmerged_ids).tolist()
        kept_ids = list(dict.fromkeys(chain(byte_ids, ordered_ids)))[:vocab_size]
        merges = self.look_up_token_pairs(self.merge_ids[np.isin(self.merge_ids, kept_ids).all(axis=1)])
        ids = {self.tokens[token_id]: token_id for token_id in kept_ids}
        return Vocabulary(ids, merges, whole_chunks=self.whole_chunks)

    def reject_missing_bytes(self, padded_text: bytes) -> None:
        """Raise TextError if `padded_text`, excluding its BUFFER_PADDING, has a byte that has no token."""
        for byte in self.missing_bytes:
            offset = padded_text.find(byte, 0, -len(BUFFER_PADDING))
            if offset >= 0:
                text = padded_text[: -len(BUFFER_PADDING)]
                context = text[max(0, offset - 30) : offset + 30].decode(errors="ignore")
                raise TextError(
                    f"The text needs the byte 0x{byte:02X}, which this vocabulary lacks, in {context!r}."
                )

    def look_up_token_pairs(self, merge_ids: Array) -> tuple[Pair, ...]:
        left_ids, right_ids = merge_ids.T[:2].tolist()
        get_token = self.tokens.__getitem__
        return tuple(zip(map(get_token, left_ids), map(get_token, right_ids), strict=True))

    def look_up_merge_ids(self, merges: Sequence[Pair]) -> Array:
        """Return a row of (left id, right id, merged id) for each pair in `merges`."""
        check_merge_count(len(merges))
        columns = [left for left, _ in merges], [right for _, right in merges], map(b"".join, merges)
        try:
            id_columns = [np.fromiter(map(self.ids.__getitem__, tokens), np.int32) for tokens in columns]
        except KeyError as error:
            raise VocabularyError(f"The token {error} of a merge is not in the vocabulary.") from None
        return np.column_stack(id_columns)

    def reconstruct_merge_ids(self) -> Array:
        """Return a row of ids for each way to split a token into two other tokens, ordered by merged id."""
        lengths = np.diff(self.packed_tokens.bounds)
        if (cost := np.square(lengths).sum()) > limits.MAX_MERGE_RECONSTRUCTION_COST:
            raise VocabularyError(
                f"The tokens are too long to reconstruct their merges: their squared lengths total {cost:,}, "
                f"over the limit of {limits.MAX_MERGE_RECONSTRUCTION_COST:,}. "
                f"The longest has {lengths.max():,} bytes."
            )
        splits = find_token_splits(self.packed_tokens)
        check_merge_count(len(splits))
        merge_ids = self.token_ids[splits]
        return merge_ids[np.argsort(merge_ids[:, 2], kind="stable")]


def rebuild(ids: Mapping[bytes, int], merges: Sequence[Pair], uses_whole_chunks: bool) -> Vocabulary:
    """Unpickle a Vocabulary. Existing pickles refer to this function by its name and module."""
    return Vocabulary(ids, merges, whole_chunks=uses_whole_chunks)


def validate_ids(ids: list[int]) -> Array:
    """Return `ids` as an array. Raise VocabularyError unless they are distinct ints in the valid range."""
    max_id = limits.MAX_VOCAB_SIZE - 1
    if not set(map(type, ids)) <= {int} or not 0 <= min(ids, default=0) <= max(ids, default=0) <= max_id:
        invalid_id = next(
            token_id for token_id in ids if type(token_id) is not int or not 0 <= token_id <= max_id
        )
        raise VocabularyError(f"An id must be a Python int from 0 to {max_id:,}, not {invalid_id!r}.")
    id_array = np.array(ids, np.int32)
    duplicate_ids = np.flatnonzero(np.bincount(id_array) > 1)
    if len(duplicate_ids):
        raise VocabularyError(f"Two tokens share the id {duplicate_ids[0]}.")
    return id_array


def check_merge_count(merge_count: int) -> None:
    if merge_count > limits.MAX_MERGES:
        raise VocabularyError(
            f"The vocabulary has {merge_count:,} merges, over the limit of {limits.MAX_MERGES:,}."
        )


def check_vocabulary_bytes(total_bytes: int) -> None:
    if total_bytes > limits.MAX_VOCABULARY_BYTES:
        raise VocabularyError(
            f"The tokens total {total_bytes:,} bytes, "
            f"over the limit of {limits.MAX_VOCABULARY_BYTES:,} bytes."
        )
