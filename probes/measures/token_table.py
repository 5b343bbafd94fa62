"""Properties of every token of a tokenizer, computed once and indexed by id."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

import bpe
from bpe.batches import Array
from probes.measures.characters import PackedStrings


class TokenTable:
    """Token properties indexed by id. An unassigned id has the properties of an empty token."""

    def __init__(self, tokenizer: bpe.Tokenizer) -> None:
        added_tokens = {token.id: token.text.encode() for token in tokenizer.added_tokens}
        self.tokens = [b""] * tokenizer.id_limit
        for token_id, token in (tokenizer.vocabulary.tokens | added_tokens).items():
            self.tokens[token_id] = token
        self.byte_lengths = np.fromiter(map(len, self.tokens), np.int64, len(self.tokens))

    @cached_property
    def strings(self) -> PackedStrings:
        return PackedStrings.from_tokens(self.tokens)

    @cached_property
    def is_fragment(self) -> Array:
        return self.strings.is_fragment()

    @cached_property
    def fused_mark_counts(self) -> Array:
        return self.strings.count_attached_marks()


TOKEN_TABLES: WeakKeyDictionary[bpe.Tokenizer, TokenTable] = WeakKeyDictionary()


def get_token_table(tokenizer: bpe.Tokenizer) -> TokenTable:
    if (token_table := TOKEN_TABLES.get(tokenizer)) is None:
        token_table = TOKEN_TABLES[tokenizer] = TokenTable(tokenizer)
    return token_table
