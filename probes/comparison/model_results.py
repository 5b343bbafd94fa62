"""The options and results of `compare --model`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from probes.base.shell_commands import CommandOptions
from probes.comparison.statistics import Interval, compute_change_percent, compute_paired_t_interval
from probes.comparison.verdicts import Verdict, classify_change


@dataclass(frozen=True)
class ModelOptions:
    """The settings of the language models. Each field is the option --model-FIELD of `bpelab compare`."""

    tokens: int = 700_000  # Training tokens per model; with budget="text", the baseline's only.
    seeds: int = 3  # The number of models per variant.
    layers: int = 2  # The number of transformer layers.
    width: int = 64  # The hidden size.
    device: str = "cpu"
    budget: str = "tokens"  # What is equal for all variants: "tokens" or "text".

    @property
    def command_options(self) -> CommandOptions:
        return ("model", True), *((f"model-{name}", value) for name, value in asdict(self).items())


class ModelRun(NamedTuple):
    """The measurements of one variant's model under one seed."""

    bits_per_byte: dict[str, float]  # By corpus.
    curve: list[tuple[int, dict[str, float]]]  # Tokens trained on, and bits per byte on each corpus's sample.
    training_bytes: int


@dataclass(frozen=True)
class ModelRow:
    """One variant on one corpus. Measurements are means over the seeds."""

    pattern: str
    corpus: str
    bits_per_byte: float
    change_percent: float
    change_range: Interval  # The lowest and highest change, paired by seed.
    curve: tuple[tuple[int, float], ...]  # Tokens trained on, and bits per byte on a sample of the corpus.
    caveat: str | None  # Why this variant is not comparable with the baseline.
    change_interval: Interval | None  # The paired 95% t interval. None for one seed.
    verdict: Verdict | None  # None for the baseline.
    training_tokens: int
    training_bytes: int


@dataclass(frozen=True)
class ModelResult:
    rows: tuple[ModelRow, ...]
    options: ModelOptions  # `tokens` is reduced to what the training text provides.
    requested_token_count: int
    parameter_count: int
    excluded_variants: tuple[str, ...]  # The variants that are not held out, or not byte-level BPE.
    is_text_too_short: bool

    @property
    def rows_by_variant(self) -> dict[str, list[ModelRow]]:
        names = dict.fromkeys(row.pattern for row in self.rows)
        return {name: [row for row in self.rows if row.pattern == name] for name in names}


def build_model_row(
    pattern: str,
    corpus: str,
    runs: Sequence[ModelRun],
    baseline_runs: Sequence[ModelRun],
    document_count: int,
    caveat: str | None,
) -> ModelRow:
    """Compare `runs` with `baseline_runs` on `corpus`. Both have the same seeds in the same order."""
    baseline_bits = np.array([run.bits_per_byte[corpus] for run in baseline_runs])
    variant_bits = np.array([run.bits_per_byte[corpus] for run in runs])
    changes = list(map(compute_change_percent, baseline_bits.tolist(), variant_bits.tolist(), strict=True))
    change_percent = compute_change_percent(float(baseline_bits.mean()), float(variant_bits.mean()))
    interval = compute_paired_t_interval(baseline_bits, variant_bits)
    verdict = classify_change(change_percent, document_count, interval) if interval else Verdict.TOO_FEW_SEEDS
    mean_curve = np.mean([[(tokens, bits[corpus]) for tokens, bits in run.curve] for run in runs], axis=0)
    curve = {round(tokens): bits for tokens, bits in mean_curve.tolist()}  # A short run repeats points.
    return ModelRow(
        pattern=pattern,
        corpus=corpus,
        bits_per_byte=float(variant_bits.mean()),
        change_percent=change_percent,
        change_range=(min(changes), max(changes)),
        curve=tuple(curve.items()),
        caveat=caveat,
        change_interval=interval,
        verdict=None if runs is baseline_runs else Verdict.NOT_COMPARABLE if caveat else verdict,
        training_tokens=max(curve),
        training_bytes=sum(run.training_bytes for run in runs) // len(runs),
    )
