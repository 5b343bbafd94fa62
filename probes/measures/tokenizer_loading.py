"""Load a tokenizer of any supported type, and encode and decode through one interface."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice

import numpy as np

import bpe
from bpe.batches import Array
from bpe.errors import wrap_library_errors
from probes.base.errors import InputError
from probes.measures.adapters import EncoderAdapter, HuggingFaceAdapter, TokenizerAdapter

SAMPLE_TEXT_COUNT = 100  # The number of texts that are encoded twice to detect randomness.
SAMPLE_TEXT_LENGTH = 200  # In characters.

type AnyTokenizer = bpe.Tokenizer | TokenizerAdapter


def open_tokenizer(source: object) -> AnyTokenizer:
    """Load `source` with `bpe.load`, or else wrap it in a Hugging Face or generic encoder adapter."""
    try:
        return source if isinstance(source, TokenizerAdapter) else bpe.load(source)
    except bpe.FormatError:
        is_path = isinstance(source, str | os.PathLike)
        if is_path or hasattr(getattr(source, "backend_tokenizer", source), "to_str"):
            # If Hugging Face also fails, re-raise the error from `bpe.load`.
            with suppress(bpe.FormatError), wrap_library_errors(""):
                return HuggingFaceAdapter(source)
        if not is_path and callable(getattr(source, "encode", None)):
            return EncoderAdapter(source)
        raise


def is_stochastic_tokenizer(tokenizer: AnyTokenizer, texts: Sequence[str]) -> bool:
    """Return whether two encodings of a sample of `texts` differ, as they do under BPE-dropout."""
    if isinstance(tokenizer, bpe.Tokenizer):
        return False
    sample_texts = [text[:SAMPLE_TEXT_LENGTH] for text in islice(cycle(texts), SAMPLE_TEXT_COUNT)]
    first_ids, second_ids = tokenizer.encode_batch(sample_texts), tokenizer.encode_batch(sample_texts)
    return not all(map(np.array_equal, first_ids, second_ids, strict=True))


def reconstruct_texts(tokenizer: AnyTokenizer, texts: list[str], id_arrays: list[Array]) -> list[str] | None:
    """Return `texts` after any normalizer or prefix space, or None if the tokenizer cannot decode."""
    if isinstance(tokenizer, TokenizerAdapter):
        return tokenizer.reconstruct_texts(texts, id_arrays)
    return list(map(tokenizer.decode, id_arrays)) if tokenizer.alters_text else texts


def encode_texts(
    tokenizer: AnyTokenizer, texts: Sequence[str], error_label: str, first_text_number: int = 1
) -> list[Array]:
    """Encode `texts`. A TextError identifies the failing text by `error_label` and its number."""
    try:
        return tokenizer.encode_batch(texts)
    except bpe.TextError:
        for text_number, text in enumerate(texts, first_text_number):
            try:
                tokenizer.encode_batch([text])
            except bpe.TextError as error:
                raise bpe.TextError(f"cannot encode {error_label} {text_number:,}. {error}") from None
        raise


def get_named_sources(tokenizers: object) -> list[tuple[str, object]]:
    """Return (name, source) pairs for `tokenizers`: one source, an iterable, or a mapping by name."""
    is_single_source = isinstance(tokenizers, str | bytes) or hasattr(tokenizers, "encode")
    if isinstance(tokenizers, Mapping):
        named_sources = [(str(tokenizer_name), source) for tokenizer_name, source in tokenizers.items()]
    elif is_single_source or not isinstance(tokenizers, Iterable):
        named_sources = [(get_default_name(tokenizers), tokenizers)]
    else:
        sources, named_sources = list(tokenizers), []
        default_names = list(map(get_default_name, sources))
        for index, default_name in enumerate(default_names):
            suffix = "" if default_names.count(default_name) == 1 else f" {index + 1}"
            named_sources.append((default_name + suffix, sources[index]))
    if not named_sources:
        raise InputError("tokenizers is empty: give at least one tokenizer.")
    return named_sources


def get_default_name(source: object) -> str:
    if isinstance(source, str | os.PathLike):
        return str(source)
    if isinstance(source, bpe.Tokenizer):
        return f"{bpe.find_pattern_name(source.stages) or 'custom'}/{source.vocab_size}"
    return str(getattr(source, "name", "") or getattr(source, "name_or_path", "") or type(source).__name__)
