"""Select the next batch of merges: in one kernel call if only counts matter, else one by one from Python."""

from collections.abc import Sequence

from bpe.engine.runtime import buffer_sizes
from bpe.engine.training.learner import CountedPair, MergeLearner

type RankedPairs = Sequence[CountedPair]  # The pair that was merged, followed by the next best pairs.


def learn_merge_batch(
    learners: list[MergeLearner],
    validation_learners: list[MergeLearner],
    max_merges: int,
    next_best_count: int,
) -> list[RankedPairs]:
    """Select and apply up to `max_merges` merges. Return an empty list if no pair remains.

    In parity-aware training, `learners` has each language's training corpus, and `validation_learners` has
    its parallel text. Otherwise `learners` has one element, and `validation_learners` is empty.
    """
    vocabulary = learners[0].vocabulary
    batch_size = min(max_merges, buffer_sizes.MERGE_BATCH_SIZE, vocabulary.capacity - len(vocabulary.tokens))
    # Under "greatest-bytes", Python must add each new token to the tie order before its pairs are ranked.
    has_python_ranking = learners[0].scorer or vocabulary.tie_rule == "greatest-bytes"
    if batch_size and not (has_python_ranking or validation_learners or next_best_count):
        return list(zip(learners[0].merge_most_frequent_pairs(batch_size)))  # Wraps each pair in a 1-tuple.

    merge_batch: list[RankedPairs] = []
    while len(merge_batch) < batch_size:
        best_pairs = select_candidate_pairs(learners, validation_learners, 1 + next_best_count)
        if not best_pairs:
            break
        left_token, right_token, _ = best_pairs[0]
        vocabulary.add_merged_tokens(best_pairs[:1])
        for learner in learners + validation_learners:
            learner.apply_merge(left_token, right_token, len(vocabulary.tokens) - 1)
        merge_batch.append(best_pairs)
    return merge_batch


def select_candidate_pairs(
    learners: list[MergeLearner], validation_learners: list[MergeLearner], max_pair_count: int
) -> list[CountedPair]:
    """Return the highest-scoring pairs of the language whose parallel text has the most tokens.

    Skip a language that has no pairs. If `validation_learners` is empty, use `learners[0]`.
    """
    language_indexes = sorted(
        range(len(validation_learners)), key=lambda index: -validation_learners[index].get_token_count()
    )
    for language_index in language_indexes or [0]:
        if best_pairs := learners[language_index].find_best_pairs(max_pair_count):
            return best_pairs
    return []
