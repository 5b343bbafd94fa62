"""Pad or truncate id sequences to one length, as the input matrix of a model."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpe.batches import Array
from bpe.errors import VocabularyError


def pad_sequences(
    sequences: Sequence[Array], length: int | None, role_ids: Mapping[str, int]
) -> tuple[Array, Array]:
    """Return a row of BOS + ids + EOS + padding for each sequence, and each row's length without padding.

    BOS and EOS are added if they are in `role_ids`. Truncation removes ids from the end, but never EOS.
    """
    prefix_ids = [role_ids["bos"]] if "bos" in role_ids else []
    suffix_ids = [role_ids["eos"]] if "eos" in role_ids else []
    special_id_count = len(prefix_ids) + len(suffix_ids)
    if length is None:
        length = special_id_count + max(map(len, sequences), default=0)
    if not isinstance(length, int | np.integer) or length < special_id_count:
        raise VocabularyError(f"length must be an integer of at least {special_id_count}, not {length!r}.")
    unpadded_lengths = np.array([min(len(ids) + special_id_count, length) for ids in sequences], np.int64)
    if "pad" not in role_ids and (unpadded_lengths < length).any():
        raise VocabularyError(
            f"Padding to length={length} needs a pad token. "
            'Add it with `with_special_tokens({"pad": "<|pad|>"})`.'
        )

    id_matrix = np.full((len(sequences), length), role_ids.get("pad", 0), np.int64)
    id_matrix[:, : len(prefix_ids)] = prefix_ids
    for id_row, ids, unpadded_length in zip(id_matrix, sequences, unpadded_lengths.tolist(), strict=True):
        suffix_start = unpadded_length - len(suffix_ids)
        id_row[len(prefix_ids) : suffix_start] = ids[: unpadded_length - special_id_count]
        id_row[suffix_start:unpadded_length] = suffix_ids
    return id_matrix, unpadded_lengths
