"""Train a tokenizer: count the chunks, then learn merges until the vocabulary has the requested size."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from unicodedata import category

import numpy as np

from bpe import limits
from bpe.added import SpecialTokens
from bpe.counts import ChunkCounts, Texts, count_weighted_chunks, resolve_chunk_counts
from bpe.engine.encoding.encoder import Encoder
from bpe.engine.training.learner import MergeLearner, TokenizedChunks
from bpe.engine.training.merge_selection import learn_merge_batch
from bpe.engine.training.tie_breaking import TrainingVocabulary
from bpe.errors import BPEError, VocabularyError
from bpe.minimal import Pair, Score
from bpe.patterns import DEFAULT_PATTERN, Pattern
from bpe.pretokenization.normalizer import Normalizer
from bpe.pretokenization.pretokenizer import Pretokenizer
from bpe.tokenizer import Tokenizer
from bpe.vocabulary import Vocabulary

RUNNER_UP_COUNT = 3
LOGGER = logging.getLogger("bpe.training")


@dataclass(frozen=True)
class Merge:
    """The argument of `on_merge`: a learned merge, with the next-ranked pairs and counts in `runners_up`."""

    rank: int
    id: int
    pair: Pair
    count: int
    runners_up: tuple[tuple[Pair, int], ...]


def train(
    texts: Texts | Mapping[str, Texts],
    vocab_size: int,
    pattern: Pattern | None = None,
    *,
    score: Score | None = None,
    ties: str = "lowest-id",
    mix: float | None = None,
    parallel: Mapping[str, Texts] | None = None,
    special_tokens: SpecialTokens = (),
    normalizer: Normalizer | None = None,
    start_from: Tokenizer | None = None,
    on_merge: Callable[[Merge], object] | None = None,
    on_progress: Callable[[int], object] | None = None,
) -> Tokenizer:
    """Learn a vocabulary of `vocab_size` tokens from a text, a stream of texts, or chunk counts.

    `vocab_size` includes the 256 bytes but no added token. The result is smaller if no pair is left to merge.
    `pattern` defaults to the pattern of the chunk counts or of `start_from`, and otherwise to "cl100k+marks".
    `score(left, right, count)` ranks the pairs instead of their counts: see `bpe.rules`.
    `texts` may also map each corpus's label to its texts. Then each corpus's weight is its byte count to the
    power `mix`, and `parallel` enables parity training: see `train_with_parity`.
    `on_merge` is called with each `Merge`, and `on_progress` with the vocabulary size after each batch.
    """
    if pattern is None and isinstance(texts, ChunkCounts):
        pattern = texts.stages
    base_tokenizer = build_base_tokenizer(start_from, pattern, normalizer)
    base_vocabulary, first_new_id = base_tokenizer.vocabulary, base_tokenizer.id_limit
    # `special_tokens` is iterated twice: to exclude the tokens from counting, and to assign their ids.
    if isinstance(special_tokens, Iterator):
        special_tokens = list(special_tokens)
    counting_tokenizer = base_tokenizer.with_special_tokens(special_tokens)
    pretokenizer = counting_tokenizer.pretokenizer
    vocab_size = validate_vocab_size(vocab_size, counting_tokenizer)
    training_vocabulary = TrainingVocabulary(
        base_vocabulary.tokens, first_new_id=first_new_id, capacity=first_new_id + vocab_size, tie_rule=ties
    )

    validation_counts: list[ChunkCounts] = []
    if parallel is None:
        weighted_counts, unweighted_counts = count_weighted_chunks(pretokenizer, texts, mix)
        training_counts = [weighted_counts]
    else:
        training_counts, validation_counts = count_parity_corpora(pretokenizer, texts, parallel, mix)
        unweighted_counts = None
    validation_learners = [
        MergeLearner(tokenize_chunks(base_vocabulary, counts), training_vocabulary)
        for counts in validation_counts
    ]
    learners = [
        MergeLearner(tokenize_chunks(base_vocabulary, counts), training_vocabulary, score, unweighted_counts)
        for counts in training_counts
    ]
    vocabulary = learn_vocabulary(
        base_tokenizer, vocab_size, learners, validation_learners, on_merge, on_progress
    )

    is_incomplete = len(vocabulary) < vocab_size
    if is_incomplete:
        cause = "no pair scores above zero" if score else "every chunk is one token, which is the lower bound"
        log_level = logging.WARNING if score and len(vocabulary) == len(base_vocabulary) else logging.INFO
        LOGGER.log(log_level, f"Training stopped at {len(vocabulary):,} of {vocab_size:,} tokens: {cause}.")
    if (is_incomplete or base_vocabulary.merges) and is_split_at_marks(pretokenizer.stages, training_counts):
        LOGGER.info(
            "This pattern splits words in this text at their marks. To reduce the lower bound, add +marks."
        )
    tokenizer = base_tokenizer.replaced(vocabulary=vocabulary)
    return tokenizer.with_special_tokens(special_tokens) if special_tokens else tokenizer


def train_with_parity(
    corpora: Mapping[str, Texts],
    vocab_size: int,
    pattern: Pattern | None = None,
    *,
    parallel: Mapping[str, Texts],
    **options: Any,
) -> Tokenizer:
    """Train so that each merge comes from the language whose parallel text currently has the most tokens.

    `parallel` holds translations of one text, keyed by the labels of `corpora`. `train` receives `options`.
    """
    return train(corpora, vocab_size, pattern, parallel=parallel or {}, **options)


def from_merges(merges: Iterable[Pair], pattern: Pattern) -> Tokenizer:
    """Build a tokenizer from `merges` in rank order. A byte's id is its value, and each merge adds an id."""
    ids = Vocabulary.from_single_bytes().ids
    pairs = []
    for rank, pair in enumerate(merges):
        if not (isinstance(pair, tuple | list) and list(map(type, pair)) == [bytes, bytes]):
            cause = "is not a pair of bytes, such as (b't', b'h')"
        elif unknown_tokens := [token for token in pair if token not in ids]:
            cause = f"uses {unknown_tokens[0]!r:.100}, which is neither a byte nor an earlier merge's result"
        elif pair[0] + pair[1] in ids:
            cause = f"produces the same token as merge {ids[pair[0] + pair[1]] - 256}"
        else:
            ids[pair[0] + pair[1]] = len(ids)
            pairs.append(pair)
            continue
        raise VocabularyError(f"Merge {rank}, {pair!r:.200}, {cause}.")
    return Tokenizer(Vocabulary(ids, pairs), pattern)


def learn_vocabulary(
    base_tokenizer: Tokenizer,
    vocab_size: int,
    learners: list[MergeLearner],
    validation_learners: list[MergeLearner],
    on_merge: Callable[[Merge], object] | None,
    on_progress: Callable[[int], object] | None,
) -> Vocabulary:
    """Extend the vocabulary of `base_tokenizer` until it has `vocab_size` tokens or no pair is left."""
    ids, merges = dict(base_tokenizer.vocabulary.ids), base_tokenizer.merges
    base_merges = set(merges)
    next_id = base_tokenizer.id_limit
    tokens = learners[0].vocabulary.tokens
    next_best_count = RUNNER_UP_COUNT if on_merge else 0
    while len(ids) < vocab_size:
        merge_batch = learn_merge_batch(learners, validation_learners, vocab_size - len(ids), next_best_count)
        if not merge_batch:
            break
        for ranked_pairs in merge_batch:
            left_id, right_id, count = ranked_pairs[0]
            pair = tokens[left_id], tokens[right_id]
            token_id = ids.setdefault(pair[0] + pair[1], next_id)  # The token may already exist.
            if token_id == next_id:
                next_id += 1
            elif pair in base_merges:  # A duplicate merge would override the rank of the original merge.
                continue
            if on_merge:
                runners_up = tuple(
                    ((tokens[other_left], tokens[other_right]), other_count)
                    for other_left, other_right, other_count in ranked_pairs[1:]
                )
                on_merge(Merge(len(merges), token_id, pair, count, runners_up))
            merges.append(pair)
        if on_progress:
            on_progress(len(ids))
    return Vocabulary(ids, merges, whole_chunks=base_tokenizer.vocabulary.whole_chunks)


def build_base_tokenizer(
    initial_tokenizer: Tokenizer | None, pattern: Pattern | None, normalizer: Normalizer | None
) -> Tokenizer:
    """Apply `pattern` and `normalizer` to `initial_tokenizer`, or to a tokenizer of the 256 bytes."""
    if not isinstance(initial_tokenizer, Tokenizer | None):
        raise BPEError(f"start_from must be a Tokenizer, not {initial_tokenizer!r:.60}. Use bpe.load.")
    if initial_tokenizer is None:
        tokenizer = from_merges([], DEFAULT_PATTERN if pattern is None else pattern)
    else:
        tokenizer = initial_tokenizer if pattern is None else initial_tokenizer.with_pattern(pattern)
    return tokenizer if normalizer is None else tokenizer.replaced(normalizer=normalizer)


def validate_vocab_size(vocab_size: int, base_tokenizer: Tokenizer) -> int:
    """Check the range of `vocab_size`, and return it as an int: a narrow NumPy integer could overflow."""
    reserved_id_count = base_tokenizer.id_limit - base_tokenizer.vocab_size
    min_vocab_size, max_vocab_size = base_tokenizer.vocab_size, limits.MAX_VOCAB_SIZE - reserved_id_count
    if not isinstance(vocab_size, int | np.integer) or not min_vocab_size <= vocab_size <= max_vocab_size:
        valid_range = f"from {min_vocab_size:,} to {max_vocab_size:,}"
        if reserved_id_count:
            valid_range += " (added tokens need ids too)"
        hint = " vocab_size includes the existing tokens." if base_tokenizer.vocabulary.merges else ""
        raise VocabularyError(f"vocab_size must be an integer {valid_range}, not {vocab_size!r}.{hint}")
    return int(vocab_size)


def count_parity_corpora(
    pretokenizer: Pretokenizer, corpora: object, parallel_texts: object, mix_exponent: float | None
) -> tuple[list[ChunkCounts], list[ChunkCounts]]:
    """Return two lists with an entry per language: the chunk counts of `corpora` and of `parallel_texts`."""
    if not (isinstance(corpora, Mapping) and isinstance(parallel_texts, Mapping) and corpora):
        raise BPEError(
            "For parity, corpora and parallel must be nonempty mappings from a label to texts, "
            f"not {type(corpora).__name__} and {type(parallel_texts).__name__}."
        )
    if unpaired_labels := corpora.keys() ^ parallel_texts.keys():
        raise BPEError(f"Parity needs both a corpus and parallel text for {min(map(repr, unpaired_labels))}.")
    if mix_exponent is not None:
        raise BPEError(f"mix={mix_exponent!r} cannot be combined with parity, which sets its own weights.")
    # Count `corpora` first, so that an iterator that is also in `parallel_texts` is reported as empty.
    training_counts = [resolve_chunk_counts(pretokenizer, texts) for texts in corpora.values()]
    validation_counts = {
        label: resolve_chunk_counts(pretokenizer, parallel_texts[label]) for label in corpora
    }
    if empty_labels := [label for label, counts in validation_counts.items() if not counts]:
        raise BPEError(f"The parallel text of {empty_labels[0]!r} is empty.")
    return training_counts, list(validation_counts.values())


def is_split_at_marks(stages: tuple[str, ...], corpus_counts: list[ChunkCounts]) -> bool:
    r"""Return whether `stages` has no `\p{M}`, and over 1% of the sampled chunks start with a mark."""
    if r"\p{M}" in "".join(stages):
        return False
    sampled_chunks = [
        counts.chunks.get_piece(index)
        for counts in corpus_counts
        for index in range(0, len(counts), 1 + len(counts) // 1000)
    ]
    leading_mark_count = sum(category(chunk.decode()[0])[0] == "M" for chunk in sampled_chunks)
    return 100 * leading_mark_count > len(sampled_chunks)


def tokenize_chunks(vocabulary: Vocabulary, counts: ChunkCounts) -> TokenizedChunks:
    """Encode the chunks of `counts` with `vocabulary`. For the 256-byte vocabulary, the ids are the bytes."""
    buffer, bounds = counts.chunks
    if vocabulary == Vocabulary.from_single_bytes():
        return TokenizedChunks(np.frombuffer(buffer, np.uint8, bounds[-1]), bounds, counts.counts)
    ids, id_bounds = Encoder(vocabulary).encode_pieces(counts.chunks, bounds)
    return TokenizedChunks(ids, id_bounds, counts.counts)
