"""Measurements that explain a change: words, tokens, marks, and a new pattern without retraining."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import chain, islice
from types import SimpleNamespace as Record

import numpy as np

import bpe
from bpe.batches import Array
from probes.comparison.results import Comparison
from probes.comparison.statistics import compute_change_percent, compute_renyi_efficiency
from probes.comparison.token_counts import count_tokens
from probes.measures import measure_vocabulary_usage, vocabulary_by_script
from probes.measures.catalog import MeasureSubject, compute_measures, compute_ratio
from probes.measures.encoded_corpus import EncodedCorpus
from probes.measures.measured_corpus import MeasuredCorpus
from probes.measures.results import VocabularyUsage

FREQUENT_WORD_COUNT = 2000  # Words examined per corpus. Rarer words add little to the token count.
CHANGED_WORD_COUNT = 3  # Words reported per direction of change.
NEW_TOKEN_COUNT = 10
MARK_CORPUS_COUNT = 3
MIN_MARK_SHARE = 0.02  # The fraction of a corpus's characters that must be marks.
MARK_SAMPLE_BYTES = 1_000_000  # The sample size per corpus.
MARK_MEASURE_KEYS = ("detached_share", "grapheme_cut_share", "vocalized_over_plain")


class ComparisonDiagnostics(Comparison):
    """Computes each diagnostic on first use, at the largest size. docs/compare.md lists the record fields."""

    @cached_property
    def _encodings(self) -> dict[str, list[EncodedCorpus]]:
        texts = self.split.evaluation_corpora.values()
        return {
            name: [EncodedCorpus(tokenizer, text) for text in texts]
            for name, tokenizer in self.tokenizers.items()
        }

    def _count_ids(self, variant_name: str) -> Array:
        """Return the frequency of each id in the evaluation text under `variant_name`."""
        count_arrays = [encoding.id_counts for encoding in self._encodings[variant_name]]
        id_limit = max(map(len, count_arrays))
        return reduce(np.add, (np.pad(counts, (0, id_limit - len(counts))) for counts in count_arrays))

    @cached_property
    def mark_probes(self) -> list[Record]:
        """The mark measures on a sample of the corpora that have marks and whose token counts change most."""
        rows = sorted(chain(*map(self.get_rows, self.tokenizers)), key=lambda row: -abs(row.change_percent))
        corpora = dict.fromkeys(row.corpus for row in rows)
        samples = (self.split.sample_text(corpus, MARK_SAMPLE_BYTES) for corpus in corpora)
        marked_samples = (text for text in samples if text.mark_count > MIN_MARK_SHARE * text.character_count)
        records = []
        for text in islice(marked_samples, MARK_CORPUS_COUNT):
            for name, tokenizer in self.tokenizers.items():
                measures = compute_measures(
                    MeasureSubject.TEXT | MeasureSubject.MARKS, EncodedCorpus(tokenizer, text)
                )
                mark_measures = {key: measures[key] for key in MARK_MEASURE_KEYS}
                records.append(Record(pattern=name, corpus=text.label, **mark_measures))
        return records

    @cached_property
    def grapheme_cuts(self) -> list[Record]:
        """The share of each corpus's token boundaries that fall inside a grapheme."""
        records = []
        for name in self.byte_level_tokenizers:
            for encoding in self._encodings[name]:
                share = compute_ratio(encoding.inside_grapheme_count, encoding.boundary_count)
                records.append(Record(pattern=name, corpus=encoding.text.label, share=share))
        return records

    @cached_property
    def evenness(self) -> list[Record]:
        """Each variant's Gini coefficient over the corpora, and the Rényi efficiency of its tokens."""
        records = []
        for name, tokenizer in self.tokenizers.items():
            efficiency = compute_renyi_efficiency(self._count_ids(name), tokenizer.vocab_size)
            records.append(Record(pattern=name, gini=self.compute_gini(name), renyi_efficiency=efficiency))
        return records

    @cached_property
    def vocabulary_by_script(self) -> dict[str, dict[str, int]]:
        tokenizers = self.byte_level_tokenizers
        return {name: vocabulary_by_script(tokenizer) for name, tokenizer in tokenizers.items()}

    @cached_property
    def vocabulary_usage(self) -> list[Record]:
        """Each variant's unused and rare token counts in the training text (None if pretrained)."""
        records = []
        for variant in self.variants:
            documents, usage = chain(*self.split.training.values()), VocabularyUsage(None, None)
            if variant.kind != "pretrained":
                usage = measure_vocabulary_usage(self.tokenizers[variant.name], documents)
            records.append(Record(pattern=variant.name, **vars(usage)))
        return records

    @cached_property
    def changed_words(self) -> list[Record]:
        """The words whose token counts change most, in the corpora that separate words with spaces."""
        spaced_texts = (text for text in self.split.evaluation_corpora.values() if not text.is_unspaced)
        return list(chain(*map(self._find_changed_words, spaced_texts)))

    def _find_changed_words(self, text: MeasuredCorpus) -> Iterator[Record]:
        """For each variant, yield the words of `text` that save the most tokens, then that add the most."""
        word_counts = Counter(chain.from_iterable(map(str.split, text.documents)))
        words, frequencies = zip(*word_counts.most_common(FREQUENT_WORD_COUNT), strict=True)
        spaced_words = [" " + word for word in words]
        baseline_counts = count_tokens(self.tokenizers[self.baseline_name], spaced_words)
        for variant in self.variants[1:]:
            variant_counts = count_tokens(self.tokenizers[variant.name], spaced_words)
            saved_counts = (baseline_counts - variant_counts) * frequencies
            for scores in (saved_counts, -saved_counts):
                top_indices = np.argsort(-scores, kind="stable")[:CHANGED_WORD_COUNT]
                for index in top_indices[scores[top_indices] > 0]:
                    word_fields = dict(corpus=text.label, word=words[index], count=frequencies[index])
                    token_counts = dict(before=int(baseline_counts[index]), after=int(variant_counts[index]))
                    yield Record(pattern=variant.name, **word_fields, **token_counts)

    @cached_property
    def new_tokens(self) -> list[Record]:
        """Each variant's most frequent tokens that the baseline lacks. Invalid UTF-8 is hex-escaped."""
        baseline, records = self.byte_level_tokenizers.get(self.baseline_name), []
        for name, tokenizer in self.byte_level_tokenizers.items():
            if baseline and tokenizer is not baseline:
                id_counts = self._count_ids(name)
                used_ids = np.argsort(-id_counts, kind="stable")[: np.count_nonzero(id_counts)].tolist()
                tokens = ((tokenizer.id_to_token(token_id), token_id) for token_id in used_ids)
                new_tokens = ((token, token_id) for token, token_id in tokens if token not in baseline.vocab)
                for token, token_id in islice(new_tokens, NEW_TOKEN_COUNT):
                    token_text = token.decode(errors="backslashreplace")
                    records.append(Record(pattern=name, token=token_text, count=int(id_counts[token_id])))
        return records

    @cached_property
    def control(self) -> list[Record]:
        """The baseline's vocabulary under each other pattern, and each `like` tokenizer's under +marks."""
        tokenizers, records = self.byte_level_tokenizers, list[Record]()
        if baseline := tokenizers.get(self.baseline_name):
            records += self._swap_patterns(self.baseline_name, baseline, list(tokenizers))
        for variant in self.variants:
            if variant.like_tokenizer:  # It may also be the baseline, whose records already exist.
                like_records = self._swap_patterns(*variant.like_tokenizer, [variant.name])
                records += [record for record in like_records if record not in records]
        return records

    def _swap_patterns(self, name: str, tokenizer: bpe.Tokenizer, variant_names: list[str]) -> list[Record]:
        """Count the tokens of each corpus before and after `tokenizer` is given each variant's pattern."""

        def count_corpus_tokens(encoder: bpe.Tokenizer, corpus: str) -> int:
            return sum(int(count_tokens(encoder, block).sum()) for block in corpora[corpus].blocks)

        corpora = self.split.evaluation_corpora
        original_counts = {corpus: count_corpus_tokens(tokenizer, corpus) for corpus in corpora}
        records = []
        for variant_name in variant_names:
            pretokenizer = self.byte_level_tokenizers[variant_name].pretokenizer
            if pretokenizer.stages == tokenizer.stages:
                continue
            encoder = tokenizer.replaced(pattern=pretokenizer.stages, prefix_space=pretokenizer.prefix_space)
            for corpus, original_count in original_counts.items():
                record = Record(vocabulary=name, pattern=variant_name, corpus=corpus, before=original_count)
                record.after = count_corpus_tokens(encoder, corpus)
                record.change_percent = compute_change_percent(original_count, record.after)
                records.append(record)
        return records
