"""Analyze a pre-tokenization pattern without training."""

import unicodedata
from dataclasses import asdict, dataclass
from typing import Any

import bpe
from bpe.analysis.split_differences import SplitDifference, find_split_differences
from probes.base.errors import InputError
from probes.checks.lower_bound_survey import LowerBound, survey_corpora
from probes.corpora import Corpora, ReadOptions, open_corpora

LIBRARIES = ("tiktoken", "huggingface")
SAMPLE_TEXTS = (
    ("Latin", "decomposed accent", "re\u0301sume\u0301"),
    ("Arabic", "vowel marks", "كَتَبَ"),
    ("Hebrew", "vowel points", "שָׁלוֹם"),
    ("Devanagari", "vowel signs", "किताब"),
    ("Tamil", "vowel signs", "தமிழ்"),
    ("Thai", "tone marks", "น้ำ"),
    ("Persian", "ZWNJ", "می\u200cروم"),
    ("Sinhala", "ZWJ", "ශ්\u200dරී"),
    ("Emoji", "variation selector", "❤\ufe0f"),
    ("Emoji", "skin tone", "👍🏽"),
    ("Emoji", "ZWJ", "👩\u200d💻"),
)


@dataclass(frozen=True)
class SampleSplit:
    script: str
    feature: str  # The Unicode feature that the sample contains, such as "ZWJ".
    chunks: list[str]


@dataclass(frozen=True)
class PatternCheckResult:
    """The result of `check_patterns`. The field names are JSON keys."""

    pattern: str
    covers_all_text: bool
    counterexample: str | None  # A text that the pattern does not fully match.
    lost: str  # The characters of `counterexample` that the pattern does not match.
    proved: bool  # Whether the coverage result is a proof, not the outcome of a search.
    disagreements: dict[str, str | None]  # For each library, how its split differs, if it does.
    cuts: tuple[SampleSplit, ...]  # The chunks of each of SAMPLE_TEXTS.
    other: PatternCheckResult | None = None  # The result for the second pattern.
    differences: tuple[SplitDifference, ...] = ()
    proved_alike: bool = False  # Whether the two patterns provably split every text identically.
    lower_bounds: tuple[LowerBound, ...] = ()  # For each surveyed corpus, largest effect first.
    credits: tuple[str, ...] = ()  # The attributions of the surveyed public corpora.

    @property
    def first_disagreement(self) -> str | None:
        return next(filter(None, self.disagreements.values()), None)

    @property
    def passed(self) -> bool:
        is_exportable = self.covers_all_text and not self.first_disagreement
        return is_exportable and (self.other is None or self.other.passed)

    @property
    def verdict(self) -> str:
        """A one-line pass or fail message for `pattern`, ignoring `other`."""
        if not self.covers_all_text:
            evidence = "proved shortest" if self.proved else "found by search"
            character_names = format_character_names(self.lost)
            location = f"the text {self.counterexample!a} ({evidence})"
            return f"Fails: tiktoken would lose {character_names} from {location}."
        if self.first_disagreement:
            return f"Fails: {self.first_disagreement}"
        if self.proved:
            return "Passes: covers all text (proved)."
        return "Passes: loses no text that was searched (not proved)."

    def to_dict(self) -> dict[str, Any]:
        other_report = self.other.to_dict() if self.other else None
        return asdict(self) | {"other": other_report, "passed": self.passed, "verdict": self.verdict}


def check_patterns(
    pattern: bpe.Pattern,
    other_pattern: bpe.Pattern | None = None,
    *,
    texts: Corpora | None = None,
    reading: ReadOptions | None = None,
) -> PatternCheckResult:
    """Check that `pattern` covers all text and that the reference libraries split text as bpelab does.

    If `other_pattern` is given, also search for texts that the two patterns split differently. If `texts`
    is given, also open those corpora with the options `reading` and count their chunks.
    """
    corpora = [] if texts is None else open_corpora(texts, reading or ReadOptions())
    if texts is not None and not corpora:
        raise InputError("texts is empty: give a corpus, or None to skip the survey.")
    coverage = bpe.uncovered_text(pattern)
    disagreements = {library: bpe.split_disagreement(pattern, library) for library in LIBRARIES}
    differences, is_equivalent = (
        ((), False) if other_pattern is None else find_split_differences(pattern, other_pattern)
    )
    return PatternCheckResult(
        pattern=bpe.find_pattern_name(pattern) or " then ".join(bpe.resolve_stages(pattern)),
        covers_all_text=coverage.text is None,
        counterexample=coverage.text,
        lost=coverage.lost,
        proved=coverage.proved,
        disagreements={
            library: str(disagreement) if disagreement else None
            for library, disagreement in disagreements.items()
        },
        cuts=tuple(
            SampleSplit(script, feature, bpe.split(text, pattern)) for script, feature, text in SAMPLE_TEXTS
        ),
        other=None if other_pattern is None else check_patterns(other_pattern),
        differences=differences,
        proved_alike=is_equivalent,
        lower_bounds=survey_corpora(corpora, pattern, other_pattern) if corpora else (),
        credits=tuple(dict.fromkeys(corpus.credit for corpus in corpora if corpus.credit)),
    )


def format_character_names(text: str) -> str:
    """Format the distinct characters of `text` as a list such as `U+0301 COMBINING ACUTE ACCENT`."""
    character_names = (f"U+{ord(character):04X} {unicodedata.name(character, '')}" for character in text)
    return ", ".join(map(str.strip, dict.fromkeys(character_names)))
