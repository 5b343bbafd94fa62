"""Escape text and tokens, so that every character is visible and none controls a terminal."""

import regex

CONTROL_CHARACTER = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}--[\u200c\u200d]]", regex.VERSION1)
INVALID_BYTES = regex.compile(r"[\udc80-\udcff]+")
INVISIBLE_CHARACTER = regex.compile(
    r"[\p{Cc}\p{Cf}\p{Co}\p{Cn}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffd·]"
)
# DI is Default_Ignorable_Code_Point.
BEFORE_ISOLATED_MARK = regex.compile(r"(?<![\p{L}\p{M}--\p{DI}])(?=[\p{M}--\p{DI}])", regex.VERSION1)
RTL_CHARACTER = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
# A right-to-left name, such as "أخبار 2024" or "ספר_חדש". It ends at a comma, a bracket or a period.
RTL_NAME = regex.compile(
    rf"{RTL_CHARACTER.pattern}(?:[\p{{M}}\d\u200c\u200d]|"
    rf"[ _-]*{RTL_CHARACTER.pattern}|[ _-]\d++(?![.,]\d|%))*"
)
ESCAPE_SEQUENCE = regex.compile(r"<[0-9A-Z +]+>|\\[nrt]")
BEFORE_SKIN_TONE = regex.compile(r"(?<=\p{Emoji_Modifier_Base})(?=\p{Emoji_Modifier})")
WIDE_CHARACTER = regex.compile(r"(?![\p{Mn}\p{Me}])[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")
ZERO_WIDTH_CHARACTER = regex.compile(r"[\p{Mn}\p{Me}\p{Hangul_Syllable_Type=V}\p{Hangul_Syllable_Type=T}]")
# The blank Braille cell looks like a space but has bidi class L, so Arabic between two of them is not
# reordered with its neighbors. Unicode's direction marks have zero width, and terminals drop them.
BIDI_GUARD = "\u2800"
LEFT_TO_RIGHT_MARK = "\u200e"  # Has the same effect in a page or a chart.
TOKEN_SEPARATOR = "│"  # Separates tokens or chunks where there is no color.
CHARACTER_ESCAPES = {" ": "·", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\u200c": "<ZWNJ>", "\u200d": "<ZWJ>"}


def escape_controls(text: str) -> str:
    """Escape the control characters of a label, path or message."""
    return CONTROL_CHARACTER.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def escape_token(token: bytes) -> str:
    """Escape a token or chunk: a fragment as <E0 A4>, a space as ·, an isolated mark on a dotted circle."""
    text = BEFORE_ISOLATED_MARK.sub("◌", token.decode("utf-8", "surrogateescape"))
    return INVALID_BYTES.sub(escape_bytes, INVISIBLE_CHARACTER.sub(escape_character, text))


def escape_characters(characters: str) -> str:
    return " ".join(escape_token(character.encode()) for character in characters)


def isolate_for_terminal(text: str) -> str:
    """Isolate escaped `text` from the adjacent text on a terminal line."""
    spaced_text = BEFORE_SKIN_TONE.sub(" ", text)  # Terminals differ on joining a skin tone to an emoji.
    return f"{BIDI_GUARD}{spaced_text}{BIDI_GUARD}" if RTL_CHARACTER.search(spaced_text) else spaced_text


def format_token(token: bytes) -> str:
    """Escape `token`, and isolate the result from the adjacent text on a terminal line."""
    return isolate_for_terminal(escape_token(token))


def isolate_escapes(text: str, level: int) -> str:
    """At a right-to-left `level`, isolate each escape sequence so that it reads left to right."""
    return ESCAPE_SEQUENCE.sub("\u2066\\g<0>\u2069", text) if level % 2 else text


def isolate_rtl_text(text: str, separator: str = BIDI_GUARD) -> str:
    """Append `separator` to each right-to-left name, which would otherwise swap with a following number."""
    return RTL_NAME.sub(lambda match: match.group() + separator, text)


def isolate_line(text: str, separator: str = BIDI_GUARD) -> str:
    """Escape `text`, and isolate its right-to-left names so that the line reads left to right."""
    return separator * bool(RTL_CHARACTER.match(text)) + isolate_rtl_text(escape_controls(text), separator)


def measure_cell_width(text: str) -> int:
    """Return the terminal width of `text`. rich counts 0 for a spacing vowel sign, which takes 1."""
    return len(text) + len(WIDE_CHARACTER.findall(text)) - len(ZERO_WIDTH_CHARACTER.findall(text))


def escape_bytes(match: regex.Match[str]) -> str:
    return f"<{match.group().encode('utf-8', 'surrogateescape').hex(' ').upper()}>"


def escape_character(match: regex.Match[str]) -> str:
    return CHARACTER_ESCAPES.get(match.group(), f"<U+{ord(match.group()):04X}>")
