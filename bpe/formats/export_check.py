"""Verify an export: the target library must give the same ids as bpelab."""

from collections.abc import Callable

from bpe.analysis.regex_test_texts import generate_test_texts
from bpe.errors import FormatError, TextError, wrap_library_errors
from bpe.formats.huggingface.reader import from_byte_level_text
from bpe.formats.interfaces import Exportable

SAMPLED_TOKEN_COUNT = 1000
TEST_SENTENCE = "It's 2024, and we'll pay $1234567.  हिन्दी كَتَبَ 中文 café 🙂\r\n\n\tdone  "


class ExportMismatchError(FormatError):
    """Raised if a library's results differ from bpelab's although the tokenizer's features are supported."""


def check_exported_ids(
    tokenizer: Exportable, library: str, library_encode: Callable[[str], list[int]]
) -> None:
    """Raise ExportMismatchError unless `library_encode` gives the ids of `tokenizer` on every test text."""
    for text in build_test_texts(tokenizer):
        try:
            expected_ids = tokenizer.encode(text, allow_special=True)
        except TextError:  # The text needs a byte that the vocabulary lacks.
            continue
        with wrap_library_errors(f"Encoding with {library} failed"):
            actual_ids = library_encode(text)
        if actual_ids != expected_ids:
            raise ExportMismatchError(
                f"The export would change ids: {library} gives {text!r} {actual_ids}, not {expected_ids}."
            )


def build_test_texts(tokenizer: Exportable) -> list[str]:
    """Return texts that exercise the pattern, a sample of the vocabulary, and each added token in context."""
    sampled_tokens = list(tokenizer.vocabulary.ids)[:: 1 + len(tokenizer.vocabulary) // SAMPLED_TOKEN_COUNT]
    token_texts = [token.decode(errors="ignore") for token in sampled_tokens]
    added_texts = dict.fromkeys(
        [*(token.text for token in tokenizer.pretokenizer.added_tokens), *tokenizer.roles.values()]
    )
    return [
        TEST_SENTENCE,
        *generate_test_texts(tokenizer.pretokenizer.stages),
        *token_texts,
        *map(str.__add__, token_texts, reversed(token_texts), strict=True),
        *(f"{text} a {text} b{text}{text}s" for text in added_texts),
        # Hugging Face may read an added token's text as the byte-level text of other bytes.
        *((from_byte_level_text(text) or b"").decode(errors="ignore") for text in added_texts),
    ]
