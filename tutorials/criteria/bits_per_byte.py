"""Checks for page 11."""

import math
from itertools import chain, product
from random import Random
from statistics import mean

from tutorials.criteria.case_generation import TestCase, generate_cases, sample_elements
from tutorials.criteria.reference_comparison import Arguments, DifferentialCheck, is_equal, match_result
from tutorials.solutions.bits import bits_per_byte, rare_ids

# A token's text, and the probability that a model gave it.
PREDICTIONS = [*product(["a", " the", "é", "कि"], [1.0, 0.5, 0.25, 0.1, 0.001])]


def build_bits_arguments(documents: list[list[tuple[str, float]]]) -> Arguments | None:
    probabilities = [[probability for _, probability in predictions] for predictions in documents]
    texts = ["".join(token for token, _ in predictions) for predictions in documents]
    return (probabilities, texts) if documents and all(documents) else None


def sum_bits(probabilities: list[list[float]]) -> float:
    return -sum(map(math.log2, chain(*probabilities)))


def generate_rare_ids_case(rng: Random) -> TestCase:
    vocab_size = rng.randint(1, 12)
    id_lists = [sample_elements(rng, range(vocab_size), 8) for _ in range(rng.randint(0, 3))]
    min_count = rng.randint(1, 4)
    return [id_lists, vocab_size, min_count]


BITS_PER_BYTE_CHECK = DifferentialCheck(
    bits_per_byte,
    [
        [[[("ab", 0.5), ("cd", 0.25)]]],
        *generate_cases(
            lambda rng: [[sample_elements(rng, PREDICTIONS, 5) for _ in range(rng.randint(1, 3))]], 100
        ),
        [[[("a", 0.001)] * 120]],
        [[[("a", 1e-30)]]],
    ],
    {
        "The logarithm of a probability is negative. Negate it to get bits.": lambda failure: is_equal(
            failure.actual, -failure.expected
        ),
        "`math.log` is the natural logarithm. Bits need `math.log2`.": lambda failure: is_equal(
            failure.actual, failure.expected * math.log(2)
        ),
        "Divide by the number of bytes, not the number of characters.": match_result(
            lambda probabilities, documents: sum_bits(probabilities) / len("".join(documents))
        ),
        "Divide by the number of bytes, not the number of tokens.": match_result(
            lambda probabilities, documents: sum_bits(probabilities) / sum(map(len, probabilities))
        ),
        "Sum all the bits and all the bytes, and divide once. A long document weighs more.": match_result(
            lambda probabilities, documents: mean(
                bits_per_byte([token_probabilities], [text])
                for token_probabilities, text in zip(probabilities, documents, strict=True)
            )
        ),
        "Do not clamp a tiny probability. No probability is zero.": lambda failure: (
            min(chain(*failure.arguments[0])) < 1e-9
        ),
        "A product of many probabilities underflows a float. Sum each token's bits instead.": (
            lambda failure: math.prod(chain(*failure.arguments[0])) < 1e-308
        ),
    },
    build_bits_arguments,
)
RARE_IDS_CHECK = DifferentialCheck(
    rare_ids,
    [[[[0, 2], [2]], 4, 2], *generate_cases(generate_rare_ids_case)],
    {
        "Return a list, in increasing order.": lambda failure: sorted(failure.actual) == failure.expected,
        "An id that never occurs is rare too, but is not a key of a Counter.": lambda failure: (
            sorted(failure.actual) == sorted(set(failure.expected) & set(chain(*failure.arguments[0])))
        ),
        "An id that occurs exactly `least` times is not rare.": match_result(
            lambda id_lists, vocab_size, min_count: rare_ids(id_lists, vocab_size, min_count + 1)
        ),
        "Count every time that an id occurs, not the documents that contain it.": match_result(
            lambda id_lists, vocab_size, min_count: rare_ids(
                [list(set(ids)) for ids in id_lists], vocab_size, min_count
            )
        ),
    },
    lambda id_lists, vocab_size, min_count: (
        (id_lists, vocab_size, min_count)
        if min_count and vocab_size > max(chain(*id_lists), default=0)
        else None
    ),
)
