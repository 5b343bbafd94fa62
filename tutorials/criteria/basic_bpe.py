"""Checks for pages 1 to 3. The reference solution is bpe/minimal.py."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, pairwise
from operator import itemgetter
from random import Random

import regex

from bpe import minimal
from bpe.minimal import Pair, Token
from tutorials.criteria.case_generation import (
    EDGE_CASE_TEXTS,
    GPT2_PATTERN,
    TestCase,
    generate_cases,
    generate_text,
    sample_elements,
)
from tutorials.criteria.reference_comparison import (
    Arguments,
    DifferentialCheck,
    match_exception,
    match_result,
)
from tutorials.criteria.training import ALPHABETS, PATTERNS, WHOLE_TEXT_PATTERN

A, B, C = b"a", b"b", b"c"
TOKENS = [A, A, B, B, C, A + B, B + C]


class DescendingVocabulary(dict[Token, int]):
    """A vocabulary with ids in descending order. `should_show` selects the tokens in its `repr`."""

    def __init__(self, merges: list[Pair], should_show: Callable[[Token], bool]) -> None:
        super().__init__({token: 999 - index for token, index in minimal.build_vocabulary(merges).items()})
        self.should_show = should_show

    def __repr__(self) -> str:
        return "{" + "".join(f"{token}: {self[token]}, " for token in filter(self.should_show, self)) + "...}"

    def __deepcopy__(self, memo: object) -> dict[Token, int]:
        return dict(self)  # `call_answer` copies its arguments, so the answer receives a plain dict.


def generate_merges_case(rng: Random) -> TestCase:
    """Return a text, and the merges learned from another text with the same letters."""
    alphabet = rng.choice(ALPHABETS)
    text, training_text = generate_text(rng, alphabet, 12), generate_text(rng, alphabet, 30)
    return [text, minimal.train([training_text], 256 + 8, WHOLE_TEXT_PATTERN)]


def is_valid_merge_list(merges: list[Pair]) -> bool:
    """Return True if each token in `merges` is a single byte or the result of a merge in `merges`."""
    merged_tokens = {left + right for left, right in merges}
    return all(len(token) == 1 or token in merged_tokens for token in chain(*merges))


def build_encode_chunk_arguments(chunk: str, merges: list[Pair]) -> Arguments | None:
    ranks = {pair: merges.index(pair) for pair in sorted(merges)}
    return (chunk, ranks) if is_valid_merge_list(merges) else None


def build_encode_arguments(text: str, merges: list[Pair], pattern: str) -> Arguments | None:
    vocabulary = DescendingVocabulary(merges, lambda token: token in text.encode())
    return (text, merges, vocabulary, pattern) if is_valid_merge_list(merges) else None


def build_decode_arguments(tokens: list[Token]) -> tuple[list[int], DescendingVocabulary]:
    vocabulary = DescendingVocabulary([(A, B), (b"\xc3", b"\xa9")], tokens.__contains__)
    return [vocabulary[token] for token in tokens], vocabulary


# Implementations with common mistakes. An answer with the same results gets the matching hint.


def merge_first_occurrence(tokens: list[Token], pair: Pair) -> list[Token]:
    index = list(pairwise(tokens)).index(pair)
    return [*tokens[:index], b"".join(pair), *tokens[index + 2 :]]


def merge_right_to_left(tokens: list[Token], pair: Pair) -> list[Token]:
    reversed_pair = pair[1][::-1], pair[0][::-1]
    reversed_tokens = minimal.merge([token[::-1] for token in reversed(tokens)], reversed_pair)
    return [token[::-1] for token in reversed(reversed_tokens)]


def merge_by_concatenation(tokens: list[Token], pair: Pair) -> list[Token]:
    merged_tokens: list[Token] = []
    for token in tokens:
        is_pair = merged_tokens and merged_tokens[-1] + token == b"".join(pair)
        merged_tokens.append(merged_tokens.pop() + token if is_pair else token)
    return merged_tokens


def encode_with_selector(
    chunk: str,
    ranks: dict[Pair, int],
    select_pair: Callable[[list[Pair]], Pair],
    merge: Callable[[list[Token], Pair], list[Token]] = minimal.merge,
) -> list[Token]:
    tokens = minimal.to_tokens(chunk)
    while ranked_pairs := [pair for pair in pairwise(tokens) if pair in ranks]:
        tokens = merge(tokens, select_pair(ranked_pairs))
    return tokens


def list_wrong_order_encodings(chunk: str, ranks: dict[Pair, int]) -> list[list[Token]]:
    """Return the encodings of `chunk` by faulty encoders that do not select the lowest-ranked pair."""
    selectors = [itemgetter(0), itemgetter(-1), min, lambda pairs: max(pairs, key=ranks.get)]
    merge_functions = [minimal.merge, merge_first_occurrence, merge_right_to_left]
    return [
        encode_with_selector(chunk, ranks, select_pair, merge)
        for select_pair in selectors
        for merge in merge_functions
    ]


def encode_with_chunk_lookup(
    text: str, merges: list[Pair], vocabulary: dict[Token, int], pattern: str
) -> list[int]:
    """Reproduce a common bug: encode a chunk that is in `vocabulary` as one id, without merging."""
    ids_per_chunk = (
        [vocabulary[chunk.encode()]]
        if chunk.encode() in vocabulary
        else minimal.encode(chunk, merges, vocabulary, WHOLE_TEXT_PATTERN)
        for chunk in minimal.split(text, pattern)
    )
    return list(chain(*ids_per_chunk))


def get_tokens(ids: list[int], vocabulary: dict[Token, int]) -> list[Token]:
    return [token for token_id in ids for token in vocabulary if vocabulary[token] == token_id]


MERGE_CASES = [
    ["abc", [(B, C), (A, B)]],
    ["aaa", [(A, A)]],
    ["a", [(A, B)]],
    ["ab", []],
    *generate_cases(generate_merges_case),
]

TO_TOKENS_CHECK = DifferentialCheck(
    minimal.to_tokens,
    [["hi"], *([text] for text in EDGE_CASE_TEXTS), *generate_cases(lambda rng: [generate_text(rng)], 50)],
    {
        "Looping over bytes gives numbers. `bytes([number])` turns one into a token.": match_result(
            lambda chunk: list(chunk.encode())
        ),
        "`bytes(3)` is three zero bytes. `bytes([3])` is the one byte with the value 3.": match_result(
            lambda chunk: list(map(bytes, chunk.encode()))
        ),
        "Make a token for each byte, not for each character.": match_result(
            lambda chunk: [character.encode() for character in chunk]
        ),
        "Only ASCII text is correct. Use UTF-8, which can encode every character.": lambda failure: (
            not failure.arguments[0].isascii()
        ),
    },
)
BUILD_VOCABULARY_CHECK = DifferentialCheck(
    minimal.build_vocabulary,
    [[[]], *([merges] for _, merges in MERGE_CASES[:50])],
    {
        "The dictionary goes from token to id. Yours goes from id to token.": match_result(
            lambda merges: dict(enumerate(minimal.build_vocabulary(merges)))
        ),
        "A merged token is the concatenation of a pair, such as b'th', not the tuple.": lambda failure: any(
            isinstance(token, tuple) for token in failure.actual
        ),
        "`chr(128).encode()` is two bytes. `bytes([128])` is the one byte.": lambda failure: (
            b"\x80" not in failure.actual and "\x80".encode() in failure.actual
        ),
        "Start a new dictionary on each call. Yours keeps tokens from an earlier call.": lambda failure: (
            failure.actual.keys() > failure.expected.keys()
            and set(map(type, failure.actual)) == {bytes}
            and all(failure.actual[bytes([byte])] == byte for byte in range(256))
        ),
        "There are 256 bytes, with the values 0 to 255.": lambda failure: (
            0 < sum(bytes([byte]) in failure.actual for byte in range(256)) < 256
        ),
        "The first merge gets the id 256, and each later merge gets the next id.": lambda failure: (
            failure.actual.keys() == failure.expected.keys()
            and all(failure.actual[bytes([byte])] == byte for byte in range(256))
        ),
    },
    lambda merges: (merges,) if is_valid_merge_list(merges) else None,
)
COUNT_PAIRS_CHECK = DifferentialCheck(
    minimal.count_pairs,
    [
        [[[A, B], [A, B], [C], []]],
        [[]],
        *generate_cases(
            lambda rng: [[sample_elements(rng, TOKENS, 6) for _ in range(rng.randint(1, 3))]], 100
        ),
    ],
    {
        "No pair spans two chunks.": match_result(lambda chunks: Counter(pairwise(chain(*chunks)))),
        "A pair can occur several times in one chunk, and each time counts.": match_result(
            lambda chunks: Counter(pair for tokens in chunks for pair in set(pairwise(tokens)))
        ),
        "Overlapping pairs all count: `a a a` contains `a a` twice.": match_result(
            lambda chunks: {
                pair: sum(len(tokens) - len(minimal.merge(tokens, pair)) for tokens in chunks)
                for pair in minimal.count_pairs(chunks)
            }
        ),
    },
)
MERGE_CHECK = DifferentialCheck(
    minimal.merge,
    [
        [[A, B, C], (A, B)],
        [[A, B + C, A + B, C], (A + B, C)],
        [[], (A, B)],
        *generate_cases(
            lambda rng: [sample_elements(rng, TOKENS, 10), (rng.choice(TOKENS), rng.choice(TOKENS))]
        ),
        [[A] * 5, (A, A)],
    ],
    {
        "Your result lacks the last token.": lambda failure: failure.actual == failure.expected[:-1],
        "Go from left to right, and use each token once.": match_result(merge_right_to_left),
        "Merge every occurrence, not just the first.": match_result(merge_first_occurrence),
        "Compare the two tokens, not their joined bytes.": match_result(merge_by_concatenation),
        "The last token has no neighbor on its right, and a chunk may be empty.": match_exception(IndexError),
    },
)
ENCODE_CHUNK_CHECK = DifferentialCheck(
    minimal.encode_chunk,
    [*MERGE_CASES, ["", []]],
    {
        "Rank 0 is a rank like any other, but Python treats 0 as false.": match_result(
            lambda chunk, ranks: minimal.encode_chunk(
                chunk, {pair: rank for pair, rank in ranks.items() if rank}
            )
        ),
        "Where the best pair overlaps itself, merge the leftmost one first.": match_result(
            lambda chunk, ranks: encode_with_selector(
                chunk, ranks, lambda ranked_pairs: min(ranked_pairs, key=ranks.get), merge_right_to_left
            )
        ),
        "Some of your tokens can still be merged. Continue until no pair has a rank.": lambda failure: any(
            pair in failure.arguments[1] for pair in pairwise(failure.actual)
        ),
        "The pair with the lowest rank goes first, wherever it is in the chunk.": lambda failure: (
            failure.actual in list_wrong_order_encodings(*failure.arguments)
        ),
        "A chunk of one token has no pairs, so there is no lowest rank to find.": lambda failure: (
            isinstance(failure.actual, ValueError) and len(failure.expected) < 2
        ),
    },
    build_encode_chunk_arguments,
)
ENCODE_CHECK = DifferentialCheck(
    minimal.encode,
    [
        ["a.", [(A, b".")], GPT2_PATTERN],
        ["abc", [(B, C), (A, B), (A + B, C)], GPT2_PATTERN],
        *([text, [], GPT2_PATTERN] for text in EDGE_CASE_TEXTS),
        *generate_cases(lambda rng: [*generate_merges_case(rng), rng.choice(PATTERNS)], 100),
    ],
    {
        "Return one flat list of ids, not a list for each chunk.": lambda failure: (
            list(chain(*failure.actual)) == failure.expected
        ),
        "Look every token up in the vocabulary that you are given. Its ids can be in any order.": (
            lambda failure: (
                len(failure.actual) == len(failure.expected)
                and not set(map(int, failure.actual)) <= set(failure.arguments[2].values())
            )
        ),
        "Split the text first. No merge spans two chunks.": match_result(
            lambda *arguments: minimal.encode(*arguments[:3], WHOLE_TEXT_PATTERN)
        ),
        "You always split with GPT-2's pattern. Use the pattern that you are given.": match_result(
            lambda *arguments: minimal.encode(*arguments[:3], GPT2_PATTERN)
        ),
        "The text between two matches is a chunk too. `split` keeps it for you.": match_result(
            lambda text, *other_arguments: [
                token_id
                for chunk in regex.findall(other_arguments[2], text)
                for token_id in minimal.encode(chunk, *other_arguments)
            ]
        ),
        "Merge every chunk from its bytes. A chunk can be a token that its merges never reach.": (
            match_result(encode_with_chunk_lookup)
        ),
        "A pair's rank is its index in `merges`. It need not follow the ids.": match_result(
            lambda text, merges, *other_arguments: minimal.encode(text, merges[::-1], *other_arguments)
        ),
    },
    build_encode_arguments,
)
DECODE_CHECK = DifferentialCheck(
    minimal.decode,
    [
        [[]],
        *generate_cases(
            lambda rng: [sample_elements(rng, [A, A + B, b" ", b"\xc3", b"\xa9", b"\xc3\xa9"], 6)], 50
        ),
    ],
    {
        "Return a string, not bytes.": lambda failure: isinstance(failure.actual, bytes),
        "Join all the bytes first, and decode them once.": match_result(
            lambda *arguments: "".join(token.decode(errors="replace") for token in get_tokens(*arguments))
        ),
        'An incomplete character should become U+FFFD: use errors="replace".': lambda failure: (
            "\ufffd" in failure.expected
        ),
        'Join all the bytes first, and decode them once, with errors="replace".': match_exception(
            UnicodeDecodeError
        ),
    },
    build_decode_arguments,
)
