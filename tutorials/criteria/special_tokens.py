"""Checks for page 8."""

from itertools import filterfalse
from random import Random

import regex

from bpe import minimal
from tutorials.criteria.case_generation import GPT2_PATTERN, TestCase, generate_cases, generate_text
from tutorials.criteria.reference_comparison import Arguments, DifferentialCheck, FailedCall, match_result
from tutorials.criteria.training import PATTERNS
from tutorials.solutions.special_tokens import (
    encode_with_special_tokens,
    split_at_special_tokens,
    train_with_special_tokens,
)

# The tokens include regex metacharacters, a token that is a prefix of another, and two that can overlap.
SPECIAL_TOKENS = ["<s>", "<|e|>", "[X]", "<s><s>", "<s>a", "a[X]>"]
SUBSTRINGS = [*SPECIAL_TOKENS, "a", "a", "ab", " ", "\n", "é", "<", ">", "|", "e", "X", "<S>"]
MERGES = [(b"a", b"b"), (b"a", b"<"), (b">", b"a"), (b"<", b"s"), (b" ", b"a"), (b"<", b"|")]
VOCABULARY = minimal.build_vocabulary(MERGES)


class OrdinaryEncoder:
    """A test encoder whose merges cross special token boundaries, so that an extra split changes the ids."""

    def __call__(self, text: str) -> list[int]:
        return minimal.encode(text, MERGES, VOCABULARY, r"[\s\S]+")

    def __repr__(self) -> str:
        return "encode_ordinary"


def generate_split_case(rng: Random) -> TestCase:
    """Return a text and a list of special tokens. Each token is in a 1-tuple, so that it is not shrunk."""
    text = generate_text(rng, SUBSTRINGS)
    return [text, [(token,) for token in rng.sample(SPECIAL_TOKENS, rng.randint(1, 4))]]


def unwrap_tokens(wrapped_tokens: list[tuple[str]]) -> list[str]:
    return [token for (token,) in wrapped_tokens]


def generate_train_case(rng: Random) -> TestCase:
    text, wrapped_tokens = generate_split_case(rng)
    return [[text, generate_text(rng, SUBSTRINGS)], rng.randint(1, 8), rng.choice(PATTERNS), wrapped_tokens]


def generate_encode_case(rng: Random) -> TestCase:
    text, wrapped_tokens = generate_split_case(rng)
    allowed_count = rng.randint(0, len(wrapped_tokens))
    return [text, wrapped_tokens[:allowed_count], wrapped_tokens[allowed_count:]]


def build_encode_arguments(
    text: str, allowed_tokens: list[tuple[str]], disallowed_tokens: list[tuple[str]]
) -> Arguments:
    special_tokens = unwrap_tokens(allowed_tokens + disallowed_tokens)
    special_ids = {token: 900 - SPECIAL_TOKENS.index(token) for token in special_tokens}
    return text, OrdinaryEncoder(), special_ids, set(unwrap_tokens(allowed_tokens))


def is_unescaped_split(failure: FailedCall) -> bool:
    """Return True if the answer's result equals a regex split on the unescaped special tokens."""
    text, special_tokens = failure.arguments
    unescaped_pattern = "|".join(sorted(special_tokens, key=len, reverse=True))
    return failure.actual == list(filter(None, regex.split(f"({unescaped_pattern})", text)))


def delete_special_tokens(texts: list[str], special_tokens: list[str]) -> list[str]:
    return [
        "".join(filterfalse(special_tokens.__contains__, split_at_special_tokens(text, special_tokens)))
        for text in texts
    ]


def encode_with_extra_splits(
    text: str, encode_ordinary: OrdinaryEncoder, special_ids: dict[str, int], allowed_tokens: set[str]
) -> list[int]:
    """Reproduce a common bug: split `text` at every special token, including the disallowed tokens."""
    return [
        token_id
        for segment in split_at_special_tokens(text, list(special_ids))
        for token_id in ([special_ids[segment]] if segment in allowed_tokens else encode_ordinary(segment))
    ]


SPLIT_SPECIAL_CHECK = DifferentialCheck(
    split_at_special_tokens,
    [["a<s>b", [("<s>",)]], *generate_cases(generate_split_case), ["ab", []], ["", []], ["", [("<s>",)]]],
    {
        "With no special tokens, the whole text is one segment, unless it is empty.": lambda failure: (
            not failure.arguments[1]
        ),
        "Omit empty strings.": lambda failure: list(filter(None, failure.actual)) == failure.expected,
        "Keep the special tokens in the result. `regex.split` does if the pattern is a capturing group.": (
            lambda failure: (
                len("".join(failure.actual)) < len(failure.arguments[0])
                and not set(failure.actual) & set(failure.arguments[1])
            )
        ),
        "`|` and `[` are regex metacharacters. Pass each special token through `regex.escape`.": (
            is_unescaped_split
        ),
        "Where two special tokens overlap, take the leftmost, and then the longest.": lambda failure: (
            "".join(failure.actual) == failure.arguments[0]
            and sum(token in failure.arguments[0] for token in failure.arguments[1]) > 1
        ),
    },
    lambda text, wrapped_tokens: (text, unwrap_tokens(wrapped_tokens)),
)
TRAIN_WITH_SPECIAL_CHECK = DifferentialCheck(
    train_with_special_tokens,
    [
        [["ab<s>ab"], 2, GPT2_PATTERN, [("<s>",)]],
        *generate_cases(generate_train_case, 100),
        [["ab"], 1, GPT2_PATTERN, []],
    ],
    {
        "Split each text at its special tokens before you train.": match_result(
            lambda texts, vocab_size, pattern, tokens: minimal.train(texts, vocab_size, pattern)
        ),
        "Deleting a special token joins its neighbors. Pass the segments as separate texts.": match_result(
            lambda texts, vocab_size, pattern, tokens: minimal.train(
                delete_special_tokens(texts, tokens), vocab_size, pattern
            )
        ),
        "Do not train on the special tokens themselves.": match_result(
            lambda texts, vocab_size, pattern, tokens: minimal.train(
                [segment for text in texts for segment in split_at_special_tokens(text, tokens)],
                vocab_size,
                pattern,
            )
        ),
        "Here `vocab_size` does not include the special tokens.": match_result(
            lambda texts, vocab_size, pattern, tokens: train_with_special_tokens(
                texts, vocab_size - len(tokens), pattern, tokens
            )
        ),
    },
    lambda texts, merge_count, pattern, tokens: (texts, 256 + merge_count, pattern, unwrap_tokens(tokens)),
)
ENCODE_WITH_SPECIAL_CHECK = DifferentialCheck(
    encode_with_special_tokens,
    [["a<s>", [("<s>",)], []], ["a<s>", [], [("<s>",)]], *generate_cases(generate_encode_case), ["", [], []]],
    {
        "Only the tokens in `allowed_tokens` may become special ids. Otherwise a user can inject any.": (
            lambda failure: any(
                token_id in failure.actual and token not in failure.arguments[3]
                for token, token_id in failure.arguments[2].items()
            )
        ),
        "A special token that is not allowed is ordinary text, so do not split at it.": match_result(
            encode_with_extra_splits
        ),
        "Return one flat list of ids.": lambda failure: list in map(type, failure.actual),
    },
    build_encode_arguments,
)
