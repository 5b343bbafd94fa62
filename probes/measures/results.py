"""The result types of `probes.probe`. Field names are JSON keys, and an inapplicable measure is None."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from types import SimpleNamespace
from typing import Any

Metrics = SimpleNamespace  # One attribute for each measure of a `MeasureSubject`, named by its key.


@dataclass(frozen=True)
class VocabularyProfile:
    """Token counts of a vocabulary by category, and run lengths for one script."""

    entries: int  # The vocabulary size, without the added tokens.
    added: int  # The number of added tokens.
    fragments: int  # The number of entries that are not valid UTF-8.
    fragment_share: float | None
    by_script: dict[str, int]
    script: str
    entries_with_letter: int  # Entries with a letter of `script`. The run lengths describe these entries.
    run_histogram: dict[int, int]
    mean_run: float | None
    longest_run: int


@dataclass(frozen=True)
class VocabularyUsage:
    """Counts of underused tokens in the training text. None if the vocabulary size is unknown."""

    unused_token_count: int | None
    rare_token_count: int | None  # Includes the unused tokens.


@dataclass(frozen=True)
class MorphologyScores:
    source: str
    word_count: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class VowelPairResult:
    """Whether a tokenizer distinguishes two words that differ only in a vowel mark."""

    first: str  # The first word of the pair.
    second: str  # The second word of the pair.
    distinct: bool  # Whether the two words have different ids.


@dataclass(frozen=True)
class TranslationTokenCounts:
    """The token counts of an English word and its translation, with and without a leading space."""

    english: str
    word: str
    english_tokens: int
    tokens: int
    english_tokens_after_space: int
    tokens_after_space: int


@dataclass(frozen=True)
class TranslationComparison:
    """The ratio of the total token count of the translations to that of the English words."""

    words: tuple[TranslationTokenCounts, ...]
    ratio: float | None
    ratio_after_space: float | None


@dataclass(frozen=True)
class TokenizerProbeResult:
    """All measures of one tokenizer. The field names are JSON keys."""

    name: str
    lossless: bool  # Whether a round trip preserves every possible text.
    random: bool  # Whether two encodings of the same text differ.
    fertility: tuple[Metrics, ...]  # The metrics of each text.
    vocabulary: VocabularyProfile | None
    terms: tuple[Metrics, ...]  # The metrics of each term.
    diacritics: Metrics | None  # The metrics of all terms combined.
    discrimination: tuple[VowelPairResult, ...]  # One result per vowel pair.
    two_scripts: TranslationComparison  # Translations compared with English words.
    morphology: tuple[MorphologyScores, ...]  # One result per segmentation file.
    notes: tuple[str, ...]
    term_tokens: Mapping[str, list[bytes]] = field(repr=False)  # For display only; not in the JSON.


@dataclass(frozen=True, repr=False)
class ProbeResult:
    """The measures of all tokenizers, with their inputs. The field names are JSON keys."""

    tokenizers: tuple[TokenizerProbeResult, ...]
    parallel: bool  # Whether the texts are line-aligned translations.
    script: str
    scripts: tuple[str, ...]  # The main scripts of the texts, most frequent first.
    word_list: str | None
    word_list_note: str
    credits: tuple[str, ...]
    command: str | None  # The equivalent shell command. None if an input came from memory or a pipe.

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        report: dict[str, Any] = convert_to_json(asdict(self))
        for tokenizer_report in report["tokenizers"]:
            del tokenizer_report["term_tokens"]
        return report

    def __repr__(self) -> str:
        return str(self)


def convert_to_json(node: Any) -> Any:
    node = vars(node) if isinstance(node, Metrics) else node
    if isinstance(node, dict):
        return {str(key): convert_to_json(child) for key, child in node.items()}
    return list(map(convert_to_json, node)) if isinstance(node, tuple) else node
