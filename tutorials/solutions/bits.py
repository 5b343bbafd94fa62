"""Page 11: evaluate a tokenizer for a language model. Neither function needs torch."""

import math
from collections import Counter
from itertools import chain


def bits_per_byte(probabilities: list[list[float]], documents: list[str]) -> float:
    """Return the sum of -log2 of all `probabilities`, divided by the UTF-8 byte count of `documents`."""
    total_bits = sum(-math.log2(probability) for probability in chain.from_iterable(probabilities))
    return total_bits / sum(len(document.encode("utf-8")) for document in documents)


def rare_ids(encoded: list[list[int]], vocab_size: int, least: int) -> list[int]:
    """Return the sorted ids that occur fewer than `least` times in `encoded`, a list of ids per document."""
    id_counts = Counter(token_id for ids in encoded for token_id in ids)
    return [token_id for token_id in range(vocab_size) if id_counts[token_id] < least]
