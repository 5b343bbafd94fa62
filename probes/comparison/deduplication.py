"""Remove evaluated lines from the training text. Two lines are duplicates if their keys are equal."""

import io
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache
from itertools import chain

import numpy as np

import bpe
from bpe.batches import Array
from bpe.engine.regex.unicode16 import get_code_point_mask, get_code_points, join_code_points
from probes.corpora import batch_documents, strip_marks
from probes.measures.characters import OPTIONAL_MARK_SCRIPTS
from probes.training.options import DocumentsByLabel

type KeyFunction = Callable[[str], Hashable]


@cache
def get_ignored_characters() -> Array:
    """Return a code point mask of whitespace and the marks of scripts in which marks are optional."""
    scripts = "".join(rf"\p{{scx={script}}}" for script in OPTIONAL_MARK_SCRIPTS)
    # Syriac and Hebrew share a few marks with Latin, where they distinguish words.
    optional_marks = get_code_point_mask(f"[{scripts}]") & ~get_code_point_mask(r"[\P{M}\p{scx=Latin}]")
    ignored_mask: Array = optional_marks | get_code_point_mask(r"[\s\x1c-\x1f]")
    return ignored_mask


def compute_deduplication_key(text: str) -> str:
    """Normalize away whitespace, letter case, Unicode normal form and optional marks."""
    code_points = get_code_points(unicodedata.normalize("NFKD", text).casefold())
    return join_code_points(code_points[~get_ignored_characters().take(code_points)])


def group_duplicates(documents: list[str], get_key: KeyFunction = compute_deduplication_key) -> Array:
    """Return, for each document, the index of the first document with the same key."""
    first_indices: dict[Hashable, int] = {}
    return np.array([first_indices.setdefault(get_key(text), index) for index, text in enumerate(documents)])


def remove_duplicates(
    training_texts: Mapping[str, list[str]],
    evaluation_documents: Iterable[str],
    get_key: KeyFunction = compute_deduplication_key,
) -> tuple[DocumentsByLabel, dict[str, int]]:
    """Return `training_texts` without the lines of `evaluation_documents`, and the removed line counts."""
    evaluated_lines = chain.from_iterable(map(split_lines, evaluation_documents))
    evaluated_keys = {get_key(line) for line in evaluated_lines if line.strip()}
    remaining_texts: DocumentsByLabel = {label: [] for label in training_texts}
    removed_counts = dict.fromkeys(training_texts, 0)
    for label, documents in training_texts.items():
        for lines in map(split_lines, documents):
            kept_lines = [line for line in lines if get_key(line) not in evaluated_keys]
            removed_counts[label] += len(lines) - len(kept_lines)
            if (document := "".join(kept_lines)).strip():
                remaining_texts[label].append(document)
    return remaining_texts, removed_counts


def split_lines(document: str) -> list[str]:
    """Split `document` at CR and LF only, as the corpus reader does, unlike `str.splitlines`."""
    if "\n" in document or "\r" in document:
        return io.StringIO(document, newline="").readlines()
    return [document]


def has_leaked_tokens(
    tokenizer: bpe.Tokenizer, training_texts: DocumentsByLabel, evaluation_texts: DocumentsByLabel
) -> bool:
    """Return whether `evaluation_texts` use a token whose text is absent from `training_texts`."""

    def find_used_ids(texts: DocumentsByLabel) -> set[int]:
        blocks = map(np.concatenate, map(tokenizer.encode_batch, batch_documents(chain(*texts.values()))))
        return {token_id for ids in blocks for token_id in np.flatnonzero(np.bincount(ids)).tolist()}

    def normalize_text(text: str) -> str:
        """Remove case, whitespace and marks from `text`, since a recipe may have changed them."""
        return strip_marks(compute_deduplication_key(text))

    unseen_ids = find_used_ids(evaluation_texts) - find_used_ids(training_texts)
    tokens = (tokenizer.vocabulary.tokens.get(token_id, b"") for token_id in unseen_ids)
    token_texts = (token.decode(errors="ignore") for token in tokens if len(token) > 1)
    documents = list(map(tokenizer.pretokenizer.normalize_text, chain(*training_texts.values())))
    training_text = "".join(documents)
    get_normalized_text = cache(lambda: "".join(map(normalize_text, documents)))
    return any(
        text not in training_text and normalize_text(text) not in get_normalized_text()
        for text in token_texts
    )
