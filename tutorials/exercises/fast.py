"""Page 9: the trainer of page 2, without the repeated work."""
# ruff: noqa: F401, RUF100

from collections import Counter, defaultdict
from itertools import pairwise

from bpe.minimal import Pair, build_vocabulary, merge, split, to_tokens


def train(texts: list[str], vocab_size: int, pattern: str) -> list[Pair]:
    """Return the merges of `minimal.train`, reading only the distinct chunks that contain each best pair."""
    raise NotImplementedError
