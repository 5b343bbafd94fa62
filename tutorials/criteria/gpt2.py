"""The last checks of page 3: `encode` and `decode` with GPT-2's merges and vocabulary."""

import bpe
from tutorials.criteria import basic_bpe
from tutorials.criteria.case_generation import EDGE_CASE_TEXTS, GPT2_PATTERN, SAMPLE_LINES
from tutorials.criteria.errors import UnavailableError
from tutorials.criteria.reference_comparison import AnyFunction, DifferentialCheck

GPT2_REPO_ID = "openai-community/gpt2"
SHORT_TEXTS = ["Hello world", "किताब"]
TEXTS = [*SHORT_TEXTS, *EDGE_CASE_TEXTS, *SAMPLE_LINES]


def load_gpt2() -> bpe.Tokenizer:
    try:
        return bpe.load(GPT2_REPO_ID)
    except (OSError, ValueError) as error:
        message = f"Cannot load {GPT2_REPO_ID}. Retry with a network connection. {error}"
        raise UnavailableError(message) from None


def check_encode(encode: AnyFunction) -> None:
    basic_bpe.ENCODE_CHECK(encode)
    tokenizer = load_gpt2()
    merges, vocabulary = list(tokenizer.merges), dict(tokenizer.vocab)

    def encode_text(text: str) -> list[int]:
        # For a long `text`, omit the merges whose token does not occur in `text`. The ids are unchanged, and
        # a correct answer that iterates over every merge does not time out.
        text_bytes = text.encode()
        relevant_merges = [pair for pair in merges if text in SHORT_TEXTS or b"".join(pair) in text_bytes]
        return encode(text, relevant_merges, vocabulary, GPT2_PATTERN)

    test_cases = [[text] for text in TEXTS]
    display_name = "with GPT-2, encode"
    check = DifferentialCheck(tokenizer.encode, test_cases, display_name=display_name, has_line_limit=False)
    check(encode_text)


def check_decode(decode: AnyFunction) -> None:
    basic_bpe.DECODE_CHECK(decode)
    tokenizer = load_gpt2()
    vocabulary = dict(tokenizer.vocab)
    # An answer may search the vocabulary once for each id, so the cases are short.
    test_cases = [[tokenizer.encode(text)] for text in [*SHORT_TEXTS, *EDGE_CASE_TEXTS]]
    display_name = "with GPT-2, decode"
    check = DifferentialCheck(tokenizer.decode, test_cases, display_name=display_name, has_line_limit=False)
    check(lambda ids: decode(ids, vocabulary))
