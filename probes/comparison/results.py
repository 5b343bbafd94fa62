"""The result of a comparison. Everything but `rows` describes the largest vocabulary size."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import bpe
from probes.base.errors import InputError
from probes.comparison.holdout import HoldoutSplit
from probes.comparison.model_results import ModelResult
from probes.comparison.provenance import build_text_records
from probes.comparison.result_rows import TokenRow, has_unrealized_gain
from probes.comparison.statistics import compute_gini
from probes.comparison.summary import VariantSummary, summarize_rows
from probes.comparison.variants import Variant, get_tokenizer_paths
from probes.measures import ProbeResult
from probes.measures.runner import build_probe_result
from probes.measures.segmentations import SegmentationFile
from probes.measures.tokenizer_loading import AnyTokenizer, is_stochastic_tokenizer
from probes.measures.word_lists import WordList


@dataclass(frozen=True)
class Comparison:
    rows: tuple[TokenRow, ...]  # By corpus, then size, then variant.
    variants: tuple[Variant, ...] = field(repr=False)  # The first is the baseline.
    vocab_sizes: tuple[int, ...]
    split: HoldoutSplit
    command: str | None = field(repr=False)
    repeats: int = 1
    mix: float | None = None
    model: ModelResult | None = None
    word_list: WordList | None = field(default=None, repr=False)
    segmentations: tuple[SegmentationFile, ...] = ()

    @property
    def baseline_name(self) -> str:
        return self.variants[0].name

    @property
    def has_trained_variants(self) -> bool:
        return any(variant.kind != "pretrained" for variant in self.variants)

    def row(self, pattern: str, corpus: str, size: int | None = None) -> TokenRow:
        """Return the row of variant `pattern` on `corpus` at vocabulary `size` (default: the largest)."""
        rows = self._rows_by_key
        return rows.get((pattern, corpus, None)) or rows[pattern, corpus, size or self.vocab_sizes[-1]]

    def get_rows(self, variant_name: str) -> list[TokenRow]:
        """Return the row of `variant_name` for each corpus, at the largest vocabulary size."""
        return [self.row(variant_name, corpus) for corpus in self.split.evaluation]

    @cached_property
    def _rows_by_key(self) -> dict[tuple[str, str, int | None], TokenRow]:
        return {(row.pattern, row.corpus, row.vocab_size): row for row in self.rows}

    @cached_property
    def tokenizers(self) -> dict[str, AnyTokenizer]:
        return {variant.name: variant.get_tokenizer(self.vocab_sizes[-1]) for variant in self.variants}

    @cached_property
    def byte_level_tokenizers(self) -> dict[str, bpe.Tokenizer]:
        """The tokenizers whose chunks and token bytes bpelab can inspect."""
        pairs = self.tokenizers.items()
        return {name: tokenizer for name, tokenizer in pairs if isinstance(tokenizer, bpe.Tokenizer)}

    @cached_property
    def stochastic_variants(self) -> set[str]:
        """The names of the variants that encode the same text differently on two calls."""
        documents, pairs = list(chain(*self.split.evaluation.values())), self.tokenizers.items()
        return {name for name, tokenizer in pairs if is_stochastic_tokenizer(tokenizer, documents)}

    def compute_gini(self, variant_name: str) -> float | None:
        """Return the Gini coefficient of the corpora's token counts, or None unless they are parallel."""
        token_counts = [row.tokens for row in self.get_rows(variant_name)]
        return compute_gini(token_counts) if self.split.is_parallel else None

    @cached_property
    def summary(self) -> list[VariantSummary]:
        """The summary of each variant except the baseline."""
        summaries = []
        for variant in self.variants[1:]:
            rows, is_identical = self.get_rows(variant.name), self._has_identical_split(variant.name)
            row_pairs = zip(rows, self.get_rows(self.baseline_name), strict=True)
            corpora = tuple(row.corpus for row, baseline in row_pairs if has_unrealized_gain(baseline, row))
            summary = summarize_rows(rows)
            summaries.append(replace(summary, identical_split=is_identical, unrealized_gains=corpora))
        return summaries

    def _has_identical_split(self, variant_name: str) -> bool:
        """Return whether `variant_name` has another pattern than the baseline, but the same chunks."""
        baseline, tokenizer = map(self.byte_level_tokenizers.get, (self.baseline_name, variant_name))
        if not baseline or not tokenizer or baseline.stages == tokenizer.stages:
            return False
        rows = self.get_rows(variant_name)  # Their chunk counts decide most cases without splitting again.
        return all(row.chunks == self.row(self.baseline_name, row.corpus).chunks for row in rows) and all(
            bpe.chunks(baseline, document) == bpe.chunks(tokenizer, document)
            for document in chain(*self.split.evaluation.values())
        )

    @property
    def model_summary(self) -> list[VariantSummary]:
        """The summary of the language models of each variant except the baseline."""
        return list(map(summarize_rows, list(self.model.rows_by_variant.values())[1:])) if self.model else []

    @cached_property
    def probes(self) -> ProbeResult:
        """All probes, on the evaluated text."""
        texts, is_parallel = list(self.split.evaluation_corpora.values()), self.split.is_parallel
        return build_probe_result(
            self.tokenizers, texts, is_parallel, self.word_list, segmentations=self.segmentations
        )

    @cached_property
    def text_records(self) -> dict[str, list[dict[str, Any]]]:
        """The origin and hashes of each corpus that was used, under "training" and "evaluation"."""
        training_texts = self.split.training if self.has_trained_variants else {}
        return {
            "training": list(build_text_records(training_texts, self.split.training_origins)),
            "evaluation": list(build_text_records(self.split.evaluation, self.split.evaluation_origins)),
        }

    def save_tokenizers(self, directory: str | PathLike[str]) -> list[Path]:
        """Write each trained tokenizer at each size, and return the paths."""
        tokenizers, paths = {}, get_tokenizer_paths(Path(directory), self.variants, self.vocab_sizes)
        for path, (variant, vocab_size) in paths.items():
            if not isinstance(tokenizer := variant.get_tokenizer(vocab_size), bpe.Tokenizer):
                raise InputError(f"Cannot save {variant.name!r}: its tokenizer is not byte-level BPE.")
            tokenizers[path] = tokenizer
        Path(directory).mkdir(exist_ok=True)
        for path, tokenizer in tokenizers.items():
            tokenizer.save(path)
        return list(tokenizers)
