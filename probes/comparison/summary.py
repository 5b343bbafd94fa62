"""Summarize a variant's verdicts over all corpora."""

from collections.abc import Sequence
from dataclasses import dataclass

from probes.comparison.model_results import ModelRow
from probes.comparison.result_rows import TokenRow
from probes.comparison.verdicts import Verdict

LARGEST_CHANGE_COUNT = 3  # Corpora listed per direction of change.


@dataclass(frozen=True)
class VariantSummary:
    """One variant against the baseline, over all corpora."""

    pattern: str
    verdict_counts: dict[Verdict, int]  # The number of corpora with each verdict.
    largest_gains: dict[str, float]  # The change in percent by corpus, largest first.
    largest_losses: dict[str, float]
    identical_split: bool = False  # Whether a different pattern gives the baseline's chunks.
    unrealized_gains: tuple[str, ...] = ()  # The corpora whose lower bound falls without a gain in tokens.


def summarize_rows(rows: Sequence[TokenRow | ModelRow]) -> VariantSummary:
    """Count the verdicts of one variant's `rows`, and select its largest gains and losses."""
    verdict_counts = {verdict: sum(row.verdict is verdict for row in rows) for verdict in Verdict}
    sorted_rows = sorted(rows, key=lambda row: -abs(row.change_percent))

    def select_largest_changes(verdict: Verdict) -> dict[str, float]:
        selected_rows = [row for row in sorted_rows if row.verdict is verdict][:LARGEST_CHANGE_COUNT]
        return {row.corpus: row.change_percent for row in selected_rows}

    gains, losses = select_largest_changes(Verdict.GAIN), select_largest_changes(Verdict.LOSS)
    return VariantSummary(rows[0].pattern, verdict_counts, gains, losses)
