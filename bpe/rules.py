"""Training rules. To use a rule, or an edited copy, call `bpe.train(texts, vocab_size, score=rule)`.

A rule is a *score*: a function of a pair's left bytes, its right bytes and its count. The highest score is
merged first, and a score of zero or less is never merged.
A score must not increase when the count decreases.
"""

import regex

from bpe.minimal import Score

MARK_THEN_NON_MARK = regex.compile(r"\p{M}+\P{M}")


def max_bytes(max_length: int) -> Score:
    """Return a score that forbids tokens longer than `max_length` bytes."""
    return lambda left, right, count: count if len(left) + len(right) <= max_length else 0


def min_count(min_pair_count: int) -> Score:
    """Return a score that forbids pairs that occur fewer than `min_pair_count` times."""
    return lambda left, right, count: count if count >= min_pair_count else 0


def whole_characters(left: bytes, right: bytes, count: int) -> int:
    """Return `count` if the pair joins whole characters or extends a partial character by a byte, else 0."""
    if is_valid_utf8(left):
        return count if is_valid_utf8(right) else 0
    # In UTF-8, a multibyte character is a lead byte (0xC0 or more) and continuation bytes (0x80 to 0xBF).
    if left[0] >= 0xC0 and len(right) == 1 and all(0x80 <= byte < 0xC0 for byte in left[1:] + right):
        return count
    return 0


def preserve_graphemes(left: bytes, right: bytes, count: int) -> int:
    """Return the `whole_characters` score, or 0 if the merged token starts with marks and then a non-mark."""
    if MARK_THEN_NON_MARK.match((left + right).decode(errors="ignore")):
        return 0
    return whole_characters(left, right, count)


def is_valid_utf8(token: bytes) -> bool:
    return token.decode(errors="ignore").encode() == token


def combine(score: Score, *constraints: Score) -> Score:
    """Return a score that applies `score`, but forbids a pair if any of `constraints` scores it 0 or less."""

    def score_pair(left: bytes, right: bytes, count: int) -> float:
        for constraint in constraints:
            constraint_score = constraint(left, right, count)
            if not constraint_score > 0:  # Also true for NaN, which the trainer rejects.
                return constraint_score
        return score(left, right, count)

    return score_pair
