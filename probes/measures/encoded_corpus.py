"""Encode one corpus with one tokenizer, and collect the counts that the measures are computed from."""

import unicodedata
from collections import Counter
from functools import cached_property

import numpy as np

import bpe
from bpe.batches import Array
from probes.corpora import strip_marks
from probes.measures.adapters import TokenizerAdapter
from probes.measures.characters import OPTIONAL_MARK_SCRIPTS, PackedStrings, get_class_mask
from probes.measures.measured_corpus import MeasuredCorpus, count_marks, find_grapheme_starts
from probes.measures.token_table import TokenTable, get_token_table
from probes.measures.tokenizer_loading import AnyTokenizer, encode_texts, reconstruct_texts

INVISIBLE_CHARACTERS = r"\s\p{Cc}\p{Cf}"


class EncodedCorpus:
    """The counts from encoding `text` with `tokenizer`. Chunk and byte counts require a `bpe.Tokenizer`."""

    def __init__(self, tokenizer: AnyTokenizer, text: MeasuredCorpus) -> None:
        self.tokenizer, self.text = tokenizer, text
        self.reference_encoding: EncodedCorpus | None = None  # The encoding of the first parallel corpus.
        self.script = text.script  # The script for which run lengths are measured.
        self.has_optional_marks = text.script in OPTIONAL_MARK_SCRIPTS  # Whether text without marks is valid.
        self.id_counts = np.zeros(0, np.int64)  # The number of occurrences of each id.
        self.inside_grapheme_count = 0
        self.altered_document_count: int | None = 0  # The altered document count, or None without `decode`.
        self._mark_count_change = 0
        self._has_dropped_characters = False
        token_counts: list[int] = []
        error_label = f"corpus {text.label!r}, document"
        for block_index, block in enumerate(text.blocks):
            id_arrays = encode_texts(tokenizer, block, error_label, len(token_counts) + 1)
            token_counts += map(len, id_arrays)
            self._accumulate_block(block_index, id_arrays)
        self.document_token_counts, self.token_count = np.array(token_counts), sum(token_counts)

    def _accumulate_block(self, block_index: int, id_arrays: list[Array]) -> None:
        block, ids = self.text.blocks[block_index], np.concatenate(id_arrays, dtype=np.intp)
        self.id_counts = add_id_counts(self.id_counts, ids)
        reconstructed_texts = reconstruct_texts(self.tokenizer, block, id_arrays)
        if reconstructed_texts is None or self.altered_document_count is None:
            self.altered_document_count = None
            return
        if is_altered := reconstructed_texts != block:
            text_pairs = zip(block, reconstructed_texts, strict=True)
            altered_pairs = [text_pair for text_pair in text_pairs if text_pair[0] != text_pair[1]]
            self.altered_document_count += len(altered_pairs)
            original_text, decoded_text = map("\n".join, zip(*altered_pairs, strict=True))
            self._mark_count_change += count_marks(decoded_text) - count_marks(original_text)
            if not self._has_dropped_characters:
                self._has_dropped_characters = has_dropped_characters(original_text, decoded_text)
        if isinstance(self.tokenizer, bpe.Tokenizer):
            if is_altered:
                is_grapheme_start = find_grapheme_starts(reconstructed_texts)
            else:
                is_grapheme_start = np.unpackbits(self.text.packed_grapheme_starts[block_index])
            token_lengths = self.token_table.byte_lengths.take(ids)
            aligned_count = np.count_nonzero(is_grapheme_start.take(token_lengths.cumsum() - token_lengths))
            self.inside_grapheme_count += len(ids) - int(aligned_count)

    @property
    def boundary_count(self) -> int:
        """The number of boundaries between two tokens of the same document."""
        return self.token_count - int(np.count_nonzero(self.document_token_counts))

    @property
    def mark_count(self) -> int:
        """The number of marks on letters, after any normalizer."""
        return self.text.mark_count + self._mark_count_change

    @property
    def unknown_token_count(self) -> int | None:
        """The number of unknown tokens, or None if the tokenizer does not declare an unknown token."""
        if not isinstance(self.tokenizer, TokenizerAdapter):
            return 0
        unknown_id = self.tokenizer.unknown_id
        return None if unknown_id is None else int(self.id_counts[unknown_id : unknown_id + 1].sum())

    @property
    def loses_text(self) -> bool:
        """Whether the encoding has unknown tokens or omits characters, which lowers `token_count`."""
        return bool(self.unknown_token_count) or self._has_dropped_characters

    @cached_property
    def unvocalized_token_count(self) -> int | None:
        """The number of tokens of the text without its marks. None unless `has_optional_marks`."""
        if not self.has_optional_marks:
            return None
        blocks = (list(map(strip_marks, block)) for block in self.text.blocks)
        return sum(sum(map(len, encode_texts(self.tokenizer, block, "plain text"))) for block in blocks)

    @cached_property
    def document_chunk_counts(self) -> Array:
        return bpe.floors(bpe.load(self.tokenizer), self.text.documents)

    @property
    def chunk_count(self) -> int:
        return int(self.document_chunk_counts.sum())

    @property
    def token_table(self) -> TokenTable:
        return get_token_table(bpe.load(self.tokenizer))

    @cached_property
    def fragment_count(self) -> int:
        return int(self.id_counts @ self.token_table.is_fragment[: len(self.id_counts)])

    @cached_property
    def fused_mark_count(self) -> int:
        return int(self.id_counts @ self.token_table.fused_mark_counts[: len(self.id_counts)])

    @cached_property
    def token_strings(self) -> PackedStrings:
        """The text of each token occurrence, sorted by id. Memory use is proportional to `token_count`."""
        ids = np.repeat(np.arange(len(self.id_counts)), self.id_counts)
        return PackedStrings.from_tokens(map(self.tokenizer.id_to_token, ids.tolist()))


def add_id_counts(id_counts: Array, ids: Array) -> Array:
    """Return the sum of the histogram `id_counts` and the histogram of `ids`."""
    updated_counts = np.bincount(ids, minlength=len(id_counts))
    updated_counts[: len(id_counts)] += id_counts
    return updated_counts


def has_dropped_characters(original_text: str, decoded_text: str) -> bool:
    """Return whether `decoded_text` omits a visible character of `original_text`, ignoring NFKD and case."""

    def count_characters(text: str) -> Counter[str]:
        return Counter(unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()))

    missing_characters = count_characters(original_text) - count_characters(decoded_text)
    return not get_class_mask(INVISIBLE_CHARACTERS)[list(map(ord, missing_characters))].all()
