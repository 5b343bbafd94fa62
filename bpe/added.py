"""Added tokens: strings that are matched as single tokens, before the pattern splits the text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from bpe import limits
from bpe.batches import encode_utf8
from bpe.errors import VocabularyError
from bpe.vocabulary import Vocabulary, validate_ids

ROLES = ("bos", "eos", "pad", "unk", "sep", "cls", "mask")
type SpecialTokens = Iterable[str] | Mapping[str, str]  # A list, or a token for each role.
type AllowSpecial = bool | Set[str]  # Match all special tokens, none, or only those in the set.


@dataclass(frozen=True)
class AddedToken:
    """A string that is matched as a single token, with Hugging Face's flags to control the matching."""

    text: str
    id: int
    special: bool = False  # Matched only under `allow_special`, which prevents injection by input text.
    lstrip: bool = False  # A match also consumes the preceding whitespace.
    rstrip: bool = False  # A match also consumes the following whitespace.
    single_word: bool = False  # Never matched inside a word.
    normalized: bool = False  # Matched in the normalized text instead of the original text.

    def __post_init__(self) -> None:
        if not encode_utf8(self.text) or len(self.text) > limits.MAX_ADDED_TOKEN_CHARACTERS:
            raise VocabularyError(
                f"An added token must have 1 to {limits.MAX_ADDED_TOKEN_CHARACTERS} characters, "
                f"but {self.text[:40]!r} has {len(self.text):,}."
            )
        for flag_name in ("special", "lstrip", "rstrip", "single_word", "normalized"):
            if not isinstance(flag := getattr(self, flag_name), bool):
                raise VocabularyError(
                    f"{flag_name} of the added token {self.text!r} must be a bool, not {flag!r:.60}."
                )


def extend_added_tokens(
    added_tokens: Iterable[AddedToken],
    token_texts: Iterable[str],
    existing_ids: Mapping[bytes, int],
    next_id: int,
    *,
    is_special: bool = False,
    is_single_word: bool = False,
    is_normalized: bool = False,
) -> list[AddedToken]:
    """Return `added_tokens` with a token for each new text in `token_texts`, with ids starting at `next_id`.

    An existing added token keeps its id and flags, and gains the flags `is_special` and `is_single_word`.
    """
    if not isinstance(token_texts, Iterable):
        raise VocabularyError(f"tokens must be a list of strings, not {type(token_texts).__name__}.")
    tokens_by_text = {token.text: token for token in added_tokens}
    for text in [token_texts] if isinstance(token_texts, str) else token_texts:
        is_new_token = encode_utf8(text) not in existing_ids
        if text in tokens_by_text:
            token = tokens_by_text[text]
            tokens_by_text[text] = replace(
                token, special=is_special or token.special, single_word=is_single_word or token.single_word
            )
        elif is_special or is_new_token:  # A special token needs an id that ordinary text never encodes to.
            tokens_by_text[text] = AddedToken(
                text, next_id, special=is_special, single_word=is_single_word, normalized=is_normalized
            )
            next_id += 1
    return list(tokens_by_text.values())


def check_added_tokens(
    vocabulary: Vocabulary,
    added_tokens: Sequence[AddedToken],
    roles: Mapping[str, str],
    decode_only_tokens: Mapping[int, str],
) -> None:
    """Raise VocabularyError if two different tokens share an id, or if a role is invalid.

    An added token may also be in `vocabulary`, with the same id.
    """
    added_ids = [token.id for token in added_tokens]
    validate_ids([*decode_only_tokens, *added_ids])
    for token_id, text in decode_only_tokens.items():
        if not encode_utf8(text) or token_id in vocabulary.tokens:
            raise VocabularyError(
                f"raw_entries must map an unused id to a nonempty text, not {token_id} to {text!r:.60}."
            )
    text_counts = Counter(token.text for token in added_tokens)
    for text, token_count in text_counts.items():
        if token_count > 1:
            raise VocabularyError(f"{token_count} added tokens have the same text, {text!r}.")
    shared_ids = set(vocabulary.token_ids[np.isin(vocabulary.token_ids, added_ids)].tolist())
    for token in added_tokens:
        if token.id in shared_ids and vocabulary.ids.get(token.text.encode()) != token.id:
            raise VocabularyError(
                f"The added token {token.text!r} has the id {token.id}, which belongs to another token."
            )
    for role, text in roles.items():
        if role not in ROLES:
            raise VocabularyError(f"Unknown role {role!r}. The roles are {', '.join(ROLES)}.")
        if encode_utf8(text) not in vocabulary.ids and text not in text_counts:
            raise VocabularyError(f"The {role} token {text!r} is not in the vocabulary.")
