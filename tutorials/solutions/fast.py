"""Page 9: the trainer of page 2, without the repeated work."""

from collections import Counter, defaultdict
from itertools import pairwise

from bpe.minimal import Pair, build_vocabulary, merge, split, to_tokens


def train(texts: list[str], vocab_size: int, pattern: str) -> list[Pair]:
    """Return the merges of `minimal.train`, reading only the distinct chunks that contain each best pair."""
    chunk_counts = Counter(chunk for text in texts for chunk in split(text, pattern))
    chunks, weights = [to_tokens(chunk) for chunk in chunk_counts], list(chunk_counts.values())
    pair_counts: Counter[Pair] = Counter()
    chunk_ids_by_pair: defaultdict[Pair, set[int]] = defaultdict(set)

    def add_pairs(chunk_id: int) -> None:
        for pair in pairwise(chunks[chunk_id]):
            pair_counts[pair] += weights[chunk_id]
            chunk_ids_by_pair[pair].add(chunk_id)

    def remove_pairs(chunk_id: int) -> None:
        for pair in pairwise(chunks[chunk_id]):
            pair_counts[pair] -= weights[chunk_id]
            chunk_ids_by_pair[pair].discard(chunk_id)
            if pair_counts[pair] == 0:  # Otherwise a pair that no longer occurs could be selected.
                del pair_counts[pair]

    for chunk_id in range(len(chunks)):
        add_pairs(chunk_id)

    ids = build_vocabulary([])
    merges: list[Pair] = []
    while pair_counts and len(ids) < vocab_size:
        best_pair = min(pair_counts, key=lambda pair: (-pair_counts[pair], ids[pair[0]], ids[pair[1]]))
        for chunk_id in list(chunk_ids_by_pair[best_pair]):  # Copy the set, because the loop mutates it.
            remove_pairs(chunk_id)
            chunks[chunk_id] = merge(chunks[chunk_id], best_pair)
            add_pairs(chunk_id)
        ids[best_pair[0] + best_pair[1]] = len(ids)
        merges.append(best_pair)
    return merges
