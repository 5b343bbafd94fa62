"""Encode the same documents with bpelab and each reference library, and minimize the first mismatch."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpe
from bpe.formats.export_check import ExportMismatchError
from probes.corpora import Corpus, batch_documents, open_corpora, sample

from .random_text import generate_random_texts
from .reference_encoders import REFERENCE_BUILDERS, ReferenceEncoder, get_library_name
from .validation_results import EncodingMismatch, LibraryAgreement, ValidationResult

RANDOM_TEXT_COUNT = 5000
SHRINK_BUDGET_CHARACTERS = 20_000_000  # The base limit on the characters that `shrink_text` encodes.

type EncodeResult = list[int] | ValueError  # A document's ids, or the error from encoding it.


def validate_tokenizer(
    tokenizer: object,
    corpora: Iterable[str | Path | Corpus] | Mapping[str, Iterable[str]] = (),
    *,
    pattern: bpe.Pattern | None = None,
    against: object = None,
    seed: int = 0,
    on_progress: Callable[[int], object] | None = None,
) -> ValidationResult:
    """Compare bpelab's ids with each library's on `corpora`, by default the sample and random Unicode.

    `tokenizer` and `pattern` are passed to `bpe.load`. Each library loads `tokenizer` directly if it
    supports the format, and otherwise loads bpelab's export. If `against` is given, the libraries load
    that source instead. `on_progress` is called with the byte count of each batch.
    """
    opened_corpora = open_corpora(corpora)
    if against is None:
        loaded_tokenizer, original_tokenizer = bpe.load_with_original(tokenizer, pattern)
        reference_tokenizer = loaded_tokenizer
    else:
        loaded_tokenizer = bpe.load(tokenizer, pattern)
        reference_tokenizer, original_tokenizer = bpe.load_with_original(against)

    agreements, references = {}, {}
    for library, build_reference in REFERENCE_BUILDERS.items():
        try:
            is_original = library == get_library_name(original_tokenizer)
            library_tokenizer = original_tokenizer if is_original else None
            references[library] = build_reference(reference_tokenizer, library_tokenizer)
            agreements[library] = LibraryAgreement(library, "original" if is_original else "export")
        except ExportMismatchError as error:
            agreements[library] = LibraryAgreement(library, "export", "disagreed", note=str(error))
        except bpe.FormatError as error:
            agreements[library] = LibraryAgreement(library, "export", note=str(error))

    opened_corpora = opened_corpora or build_default_corpora(loaded_tokenizer, references.values(), seed)
    for label, first_document_number, texts in iterate_batches(opened_corpora):
        if not references:
            break
        actual_results = encode_capturing_errors(partial(encode_texts, loaded_tokenizer), texts)
        for library, reference in list(references.items()):
            reference_results = encode_capturing_errors(reference.encode_batch, texts)
            agreements[library], mismatch_index = update_agreement(
                agreements[library], texts, actual_results, reference_results
            )
            if mismatch_index is not None:
                del references[library]
                document_number, text = first_document_number + mismatch_index, texts[mismatch_index]
                mismatch = build_disagreement(label, document_number, text, loaded_tokenizer, reference)
                agreements[library] = replace(agreements[library], status="disagreed", disagreement=mismatch)
        if on_progress:
            on_progress(sum(map(count_bytes, texts)))

    tokenizer_name, labels = get_source_name(tokenizer), tuple(corpus.label for corpus in opened_corpora)
    against_name = tokenizer_name if against is None else get_source_name(against)
    return ValidationResult(tokenizer_name, against_name, labels, tuple(agreements.values()))


def build_default_corpora(
    tokenizer: bpe.Tokenizer, references: Iterable[ReferenceEncoder], seed: int
) -> list[Corpus]:
    token_texts = [token.text for token in tokenizer.added_tokens]
    token_texts += (text for reference in references for text in reference.added_token_texts)
    unique_texts = list(dict.fromkeys(token_texts))
    random_texts = generate_random_texts(RANDOM_TEXT_COUNT, seed, unique_texts)
    context_texts = [f"a {text} b{text}c" for text in unique_texts]
    return [*sample(), Corpus.from_texts("random Unicode", random_texts + context_texts)]


def get_source_name(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else type(source).__name__


def count_bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def iterate_batches(corpora: Iterable[Corpus]) -> Iterator[tuple[str, int, list[str]]]:
    """Yield (corpus label, number of the first document, documents) for each batch of `corpora`."""
    for corpus in corpora:
        first_document_number = 1
        for texts in batch_documents(corpus):
            yield corpus.label, first_document_number, texts
            first_document_number += len(texts)


def encode_texts(tokenizer: bpe.Tokenizer, texts: list[str]) -> list[list[int]]:
    """Encode `texts` with special tokens allowed, since Hugging Face always matches special tokens."""
    return [ids.tolist() for ids in tokenizer.encode_batch(texts, allow_special=True)]


def encode_capturing_errors(
    encode_batch: Callable[[list[str]], list[list[int]]], texts: list[str]
) -> list[EncodeResult]:
    """Return the ids or the TextError of each of `texts`, bisecting a batch that raises."""
    try:
        return list(encode_batch(texts))
    except bpe.TextError as error:
        if len(texts) == 1:
            return [error]
    middle_index = len(texts) // 2
    left_results = encode_capturing_errors(encode_batch, texts[:middle_index])
    return left_results + encode_capturing_errors(encode_batch, texts[middle_index:])


def update_agreement(
    agreement: LibraryAgreement,
    texts: list[str],
    actual_results: list[EncodeResult],
    reference_results: list[EncodeResult],
) -> tuple[LibraryAgreement, int | None]:
    """Add `texts` to `agreement` up to the first mismatch. Return the result and the mismatch index."""
    document_count, skipped_count = agreement.documents, agreement.skipped
    byte_count, token_count = agreement.bytes, agreement.tokens
    note, mismatch_index = agreement.note, None
    for index, (actual_ids, reference_ids) in enumerate(zip(actual_results, reference_results, strict=True)):
        if isinstance(actual_ids, ValueError) or isinstance(reference_ids, ValueError):
            skipped_count += 1
            note = note or str(actual_ids if isinstance(actual_ids, ValueError) else reference_ids)
        elif actual_ids == reference_ids:
            document_count += 1
            byte_count += count_bytes(texts[index])
            token_count += len(actual_ids)
        else:
            mismatch_index = index
            break
    updated_agreement = replace(
        agreement,
        status="agreed" if document_count else "not run",
        documents=document_count,
        bytes=byte_count,
        tokens=token_count,
        skipped=skipped_count,
        note=note,
    )
    return updated_agreement, mismatch_index


def build_disagreement(
    label: str, document_number: int, text: str, tokenizer: bpe.Tokenizer, reference: ReferenceEncoder
) -> EncodingMismatch:
    def has_different_ids(candidate: str) -> bool:
        try:
            return encode_texts(tokenizer, [candidate]) != reference.encode_batch([candidate])
        except bpe.TextError:
            return False

    def escape_tokens(tokens: Iterable[bytes]) -> tuple[str, ...]:
        return tuple(token.decode(errors="backslashreplace") for token in tokens)

    text = shrink_text(text, has_different_ids)
    actual_ids = tuple(encode_texts(tokenizer, [text])[0])
    reference_ids = tuple(reference.encode_batch([text])[0])
    actual_tokens = escape_tokens(map(tokenizer.id_to_token, actual_ids))
    reference_tokens = escape_tokens(map(reference.id_to_token, reference_ids))
    return EncodingMismatch(
        label, document_number, text, actual_ids, reference_ids, actual_tokens, reference_tokens
    )


def shrink_text(text: str, is_failing: Callable[[str], bool]) -> str:
    """Minimize `text` by deleting progressively shorter substrings while `is_failing` returns True."""
    character_budget = SHRINK_BUDGET_CHARACTERS + 8 * len(text)
    deletion_length = max(len(text) // 2, 1)
    while character_budget > 0:
        start, initial_length = 0, len(text)
        while start < len(text) and character_budget > 0:
            candidate = text[:start] + text[start + deletion_length :]
            character_budget -= len(candidate)
            if is_failing(candidate):
                text = candidate
            else:
                start += deletion_length
        if deletion_length == 1 and len(text) == initial_length:
            break
        deletion_length = max(deletion_length // 2, 1)
    return text
