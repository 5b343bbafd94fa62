"""Generate seeded random Unicode text, weighted toward characters that tokenizers handle differently."""

import random
from collections.abc import Sequence

EDGE_CASE_STRINGS = (
    *(" ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u2028", "\u3000", "\x1c", "\u200d", "\ufe0f"),
    *("'s", "'LL", "'ſ", "2024", "1234567", "...", "the", " Word", "e\u0301", "\u0295"),
)
CODE_POINT_RANGES = (
    *[(0x20, 0x7E)] * 3,
    (0x00, 0xFF),
    (0x100, 0x52F),  # Latin, marks, Greek, Cyrillic
    (0x590, 0x6FF),  # Hebrew, Arabic
    (0x900, 0x97F),  # Devanagari
    (0x980, 0xEFF),  # From Bengali to Lao
    (0x2000, 0x2BFF),  # Punctuation, symbols
    (0x3040, 0xD7FF),  # Kana, Han, Hangul
    (0x1F300, 0x1FAFF),  # Emoji
    (0x100, 0xD7FF),
    (0xE000, 0x1FFFF),
    (0x20000, 0x10FFFF),
)


def generate_random_texts(text_count: int, seed: int = 0, words: Sequence[str] = ()) -> list[str]:
    """Return `text_count` short texts built from random code point runs, EDGE_CASE_STRINGS and `words`."""
    rng = random.Random(int(seed))

    def generate_segment() -> str:
        random_fraction = rng.random()
        if random_fraction < 0.05 and words:
            return rng.choice(words)
        if random_fraction < 0.45:
            return rng.choice(EDGE_CASE_STRINGS)
        min_code_point, max_code_point = rng.choice(CODE_POINT_RANGES)
        return "".join(chr(rng.randint(min_code_point, max_code_point)) for _ in range(rng.randint(1, 4)))

    return ["".join(generate_segment() for _ in range(rng.randint(1, 12))) for _ in range(text_count)]
