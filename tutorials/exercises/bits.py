"""Page 11: evaluate a tokenizer for a language model. Neither function needs torch."""
# ruff: noqa: F401, RUF100

import math
from collections import Counter


def bits_per_byte(probabilities: list[list[float]], documents: list[str]) -> float:
    """Return the sum of -log2 of all `probabilities`, divided by the UTF-8 byte count of `documents`."""
    raise NotImplementedError


def rare_ids(encoded: list[list[int]], vocab_size: int, least: int) -> list[int]:
    """Return the sorted ids that occur fewer than `least` times in `encoded`, a list of ids per document."""
    raise NotImplementedError
