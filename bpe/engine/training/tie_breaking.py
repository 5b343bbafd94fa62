"""The tie rules, and the growing vocabulary that keeps its tokens ordered under the selected rule.

The well-known trainers differ only in how they break ties between pairs. Three rules compare the left tokens
and then the right tokens, each in a different token order. The fourth selects the pair that occurs first.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bpe import limits
from bpe.errors import BPEError
from bpe.vocabulary import BYTE_TO_UNICODE, check_vocabulary_bytes

TIE_RULES = ("lowest-id", "huggingface", "first-seen", "greatest-bytes")


class TrainingVocabulary:
    """The list of tokens during training, and their tie-breaking order. Each merge appends one token."""

    def __init__(
        self, base_tokens: Mapping[int, bytes], first_new_id: int, capacity: int, tie_rule: str
    ) -> None:
        if tie_rule not in TIE_RULES:
            raise BPEError(f"Unknown tie rule {tie_rule!r}. ties must be one of {', '.join(TIE_RULES)}.")
        self.tokens = [base_tokens.get(token_id, b"") for token_id in range(first_new_id)]
        self.total_bytes = sum(map(len, self.tokens))
        self.capacity = capacity
        self.tie_rule = tie_rule
        self.tie_order = np.arange(capacity, dtype=np.int32)  # [token] -> its sort key. Lower keys are first.
        if tie_rule == "huggingface":
            byte_ids = sorted(token_id for token_id, token in base_tokens.items() if len(token) == 1)
            sorted_ids = sorted(byte_ids, key=lambda token_id: BYTE_TO_UNICODE[base_tokens[token_id][0]])
            self.tie_order[sorted_ids] = byte_ids
        if tie_rule == "greatest-bytes":
            self.sorted_tokens = sorted(base_tokens.values())
            self.tie_order[sorted(base_tokens, key=base_tokens.__getitem__)] = -np.arange(len(base_tokens))

    def add_merged_tokens(self, counted_pairs: Iterable[Sequence[int]]) -> None:
        """Append the concatenation of each (left, right, count) pair in `counted_pairs` to `tokens`."""
        tokens, total_bytes = self.tokens, self.total_bytes
        for left_id, right_id, _ in counted_pairs:
            token = tokens[left_id] + tokens[right_id]
            tokens.append(token)
            total_bytes += len(token)
            if total_bytes > limits.MAX_VOCABULARY_BYTES:  # Stop allocating; the check below raises.
                break
            if self.tie_rule == "greatest-bytes":
                self.insert_into_tie_order(len(tokens) - 1)
        check_vocabulary_bytes(total_bytes)
        self.total_bytes = total_bytes

    def insert_into_tie_order(self, token_index: int) -> None:
        """Assign a sort key to the token at `token_index`, preserving the order of the other tokens."""
        sorted_index = bisect_left(self.sorted_tokens, self.tokens[token_index])
        self.sorted_tokens.insert(sorted_index, self.tokens[token_index])
        self.tie_order[:token_index] -= self.tie_order[:token_index] <= -sorted_index
        self.tie_order[token_index] = -sorted_index
