"""Compute every measure for every tokenizer."""

from collections.abc import Iterator, Mapping, Sequence

import bpe
from bpe.engine.runtime.threads import map_in_order
from probes.base.errors import InputError
from probes.base.shell_commands import format_shell_command
from probes.corpora import Corpora, ReadOptions, can_reopen, infer_read_options, open_corpora, read_parallel
from probes.measures.catalog import MeasureSubject, compute_measures
from probes.measures.characters import resolve_script_name
from probes.measures.encoded_corpus import EncodedCorpus
from probes.measures.measured_corpus import MeasuredCorpus, find_main_scripts, load_default_corpora
from probes.measures.morphology import measure_morphology
from probes.measures.results import Metrics, ProbeResult, TokenizerProbeResult
from probes.measures.segmentations import SegmentationFile, SegmentationSources, open_segmentations
from probes.measures.tokenizer_loading import (
    AnyTokenizer,
    get_named_sources,
    is_stochastic_tokenizer,
    open_tokenizer,
)
from probes.measures.vocabulary import profile_vocabulary
from probes.measures.word_list_measures import (
    compare_translations,
    compare_vowel_pair,
    measure_all_terms,
    measure_term,
    tokenize_word,
)
from probes.measures.word_lists import BUILT_IN_PATHS, WordList, WordListSource, open_word_list


def run_probes(
    tokenizers: object,
    texts: Corpora | None = None,
    *,
    parallel: bool = False,
    terms: WordListSource | None = None,
    script: str | None = None,
    segmentations: SegmentationSources | None = None,
    pattern: bpe.Pattern | None = None,
    reading: ReadOptions | None = None,
) -> ProbeResult:
    """Measure tokenizers on texts, on a word list, on gold segmentations and on their own vocabularies.

    `tokenizers` is one tokenizer or source, several, or a mapping from name to either. Any object with
    `encode(text)` is a tokenizer. `texts` is passed to `open_corpora`, and defaults to the built-in
    parallel passage. `terms` and `script` are inferred from each other, or else from the main script of
    `texts`. `segmentations` names files of words and their morphemes. `reading` has the read options.
    """
    word_list = None if terms is None else open_word_list(terms)
    script_name = script and resolve_script_name(script)
    segmentation_files = open_segmentations(segmentations)
    corpora = load_default_corpora() if texts is None else open_corpora(texts, reading or ReadOptions())
    if not corpora:
        raise InputError("texts is empty: give a corpus, or None for the built-in passage.")
    source_by_name = dict(get_named_sources(tokenizers))
    tokenizer_by_name = {
        tokenizer_name: open_tokenizer(source) if pattern is None else bpe.load(source, pattern)
        for tokenizer_name, source in source_by_name.items()
    }
    is_parallel = parallel or texts is None
    documents = read_parallel(corpora) if is_parallel else map(list, corpora)
    labeled_documents = zip((corpus.label for corpus in corpora), documents, strict=True)
    measured_texts = list(map_in_order(lambda arguments: MeasuredCorpus(*arguments), labeled_documents))

    command, read_options = None, reading or infer_read_options(texts)
    if can_reopen(corpora, read_options):
        command_options = [
            *(("text", corpus.source) for corpus in corpora if texts is not None),
            *{"parallel": parallel, "terms": terms, "script": script, "pattern": pattern}.items(),
            *(("segmentations", segmentation_file.source) for segmentation_file in segmentation_files),
            *(read_options or ReadOptions()).options,
        ]
        command = format_shell_command("probe", list(source_by_name.values()), command_options)
    return build_probe_result(
        tokenizer_by_name,
        measured_texts,
        is_parallel,
        word_list,
        script_name,
        credits=tuple(dict.fromkeys(corpus.credit for corpus in corpora if corpus.credit)),
        command=command,
        segmentations=segmentation_files,
    )


def build_probe_result(
    tokenizers: Mapping[str, AnyTokenizer],
    texts: Sequence[MeasuredCorpus],
    is_parallel: bool,
    word_list: WordList | None = None,
    script: str | None = None,
    credits: tuple[str, ...] = (),
    command: str | None = None,
    segmentations: SegmentationSources | None = None,
) -> ProbeResult:
    """Compute all measures of the loaded `tokenizers` on the loaded `texts`."""
    scripts, segmentation_files = find_main_scripts(texts), open_segmentations(segmentations)
    script = script or (word_list.script if word_list else select_script(scripts))
    if word_list is None:
        word_list = open_word_list(script.lower()) if script.lower() in BUILT_IN_PATHS else WordList()
    tokenizer_results, shared_arguments = [], (texts, is_parallel, word_list, script, segmentation_files)
    for tokenizer_name, tokenizer in tokenizers.items():
        try:
            tokenizer_results.append(measure_tokenizer(tokenizer_name, tokenizer, *shared_arguments))
        except bpe.TextError as error:
            raise bpe.TextError(f"{tokenizer_name} {error}") from None
    metrics_by_tokenizer = (tokenizer_result.fertility for tokenizer_result in tokenizer_results)
    for text_metrics in zip(*metrics_by_tokenizer, strict=True):
        set_fewest_tokens(text_metrics)
    return ProbeResult(
        tuple(tokenizer_results),
        is_parallel,
        script,
        scripts,
        word_list.name,
        word_list.description,
        credits,
        command,
    )


def select_script(scripts: Sequence[str]) -> str:
    """Return the first of `scripts`, preferring scripts with a built-in word list, then non-Latin ones."""
    candidates = scripts or ["Common"]
    return max(candidates, key=lambda script: (script.lower() in BUILT_IN_PATHS, script != "Latin"))


def set_fewest_tokens(text_metrics: Sequence[Metrics]) -> None:
    """Set `fewest_tokens` in each tokenizer's metrics of one text, or to None if it loses text."""
    lossless_token_counts = [metrics.tokens for metrics in text_metrics if not metrics.loses_text]
    for metrics in text_metrics:
        metrics.fewest_tokens = None if metrics.loses_text else metrics.tokens == min(lossless_token_counts)


def measure_tokenizer(
    tokenizer_name: str,
    tokenizer: AnyTokenizer,
    texts: Sequence[MeasuredCorpus],
    is_parallel: bool,
    word_list: WordList,
    script: str,
    segmentations: Sequence[SegmentationFile],
) -> TokenizerProbeResult:
    text_metrics = measure_texts(tokenizer, texts, is_parallel)
    term_metrics = tuple(measure_term(tokenizer, word_list, term) for term in word_list.terms)
    words = [word for metrics in term_metrics for word in (metrics.term, metrics.plain) if word]
    is_stochastic = any(is_stochastic_tokenizer(tokenizer, text.documents) for text in texts)
    return TokenizerProbeResult(
        name=tokenizer_name,
        lossless=not tokenizer.alters_text,
        random=is_stochastic,
        fertility=text_metrics,
        vocabulary=profile_vocabulary(tokenizer, script) if isinstance(tokenizer, bpe.Tokenizer) else None,
        terms=term_metrics,
        diacritics=measure_all_terms(tokenizer, word_list) if term_metrics else None,
        discrimination=tuple(compare_vowel_pair(tokenizer, pair) for pair in word_list.vowel_pairs),
        two_scripts=compare_translations(tokenizer, word_list),
        morphology=tuple(measure_morphology(tokenizer, gold_file) for gold_file in segmentations),
        notes=tuple(iter_tokenizer_notes(tokenizer, is_stochastic, text_metrics, term_metrics)),
        term_tokens={word: tokenize_word(tokenizer, word) for word in words},
    )


def measure_texts(
    tokenizer: AnyTokenizer, texts: Sequence[MeasuredCorpus], is_parallel: bool
) -> tuple[Metrics, ...]:
    reference_encoding = EncodedCorpus(tokenizer, texts[0])

    def measure_text(text: MeasuredCorpus) -> Metrics:
        encoding = reference_encoding if text is reference_encoding.text else EncodedCorpus(tokenizer, text)
        encoding.reference_encoding = reference_encoding if is_parallel else None
        encoding.has_optional_marks = encoding.has_optional_marks and text.mark_count > 0
        measures = compute_measures(MeasureSubject.TEXT | MeasureSubject.MARKS, encoding)
        return Metrics(corpus=text.label, script=text.script, **measures)

    # An external tokenizer may not be thread-safe, and a seeded stochastic tokenizer needs a fixed order.
    is_thread_safe = isinstance(tokenizer, bpe.Tokenizer)
    first_text_metrics = measure_text(texts[0])  # Fills the caches that the threads share.
    return first_text_metrics, *(map_in_order if is_thread_safe else map)(measure_text, texts[1:])


def iter_tokenizer_notes(
    tokenizer: AnyTokenizer,
    is_stochastic: bool,
    text_metrics: Sequence[Metrics],
    term_metrics: Sequence[Metrics],
) -> Iterator[str]:
    if not isinstance(tokenizer, bpe.Tokenizer):
        yield "Not a byte-level BPE that bpelab runs, so measures of chunks and token bytes do not apply."
    elif missing_bytes := tokenizer.vocabulary.missing_bytes:
        yield f"Lacks {len(missing_bytes)} of the 256 bytes. These texts need none of them."
    if is_stochastic:
        yield "Random: two encodings of the same text differ. The metrics come from one random sample."
    if any(metrics.documents_altered is None for metrics in text_metrics):
        yield "Has no decode method, so it was not checked for lost text."
    altered_count = sum(metrics.documents_altered or 0 for metrics in text_metrics)
    altered_term_count = sum(bool(metrics.altered) for metrics in term_metrics)
    if altered_count or altered_term_count:
        document_count = sum(metrics.documents for metrics in text_metrics)
        yield (
            f"Alters {altered_count:,} of {document_count:,} documents and "
            f"{altered_term_count:,} of {len(term_metrics):,} terms. "
            "Tokens and marks are those of the altered text."
        )
    if lossy_count := sum(metrics.loses_text for metrics in text_metrics):
        unknown_count = sum(metrics.unknown_tokens or 0 for metrics in text_metrics)
        cause = f"{unknown_count:,} unknown tokens" if unknown_count else "dropped characters"
        text_count = len(text_metrics)
        yield f"Loses text ({cause}) in {lossy_count:,} of {text_count:,} texts, and is not ranked there."
