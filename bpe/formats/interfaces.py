"""The types that pass between the formats and `Tokenizer`, which imports the formats."""

from collections.abc import Mapping
from typing import Any, Protocol, Self

from bpe.pretokenization.pretokenizer import Pretokenizer
from bpe.vocabulary import Vocabulary

type Json = Mapping[str, Any]
type ModelFiles = Mapping[str, Any]  # The parsed JSON or the text of each file, by its standard name.
type TokenizerArguments = dict[str, Any]  # The keyword arguments of `Tokenizer`, which readers return.


class Exportable(Protocol):
    """The members of `Tokenizer` that the writers use."""

    vocabulary: Vocabulary
    pretokenizer: Pretokenizer
    roles: Mapping[str, str]
    raw_entries: Mapping[int, str]
    settings: Mapping[str, Any]

    def encode(self, text: str, *, allow_special: bool = False) -> list[int]: ...

    def token_to_id(self, token: str | bytes) -> int: ...

    def replaced(self, **overrides: Any) -> Self: ...
