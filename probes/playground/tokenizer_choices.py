"""The choice for variant A or B: a pattern to train with, or a pretrained tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import bpe

DEFAULT_TOKENIZERS = ("cl100k_base", "o200k_base", "openai-community/gpt2")


@dataclass(frozen=True)
class VariantChoice:
    """A pattern or a pretrained tokenizer that is selected as variant A or B."""

    name: str
    source: str  # The value of --pattern or --tokenizer in `bpelab compare`.
    is_pretrained: bool = False
    note: str = field(default="", compare=False)  # Shown below the regex.

    @classmethod
    def from_pattern(cls, variant_id: str, pattern: str, has_marks: bool = False) -> VariantChoice:
        if not pattern:
            raise bpe.PatternError("The pattern is empty. Type a regex or choose a preset.")
        (stage,) = bpe.resolve_stages(pattern)
        notes = ["The regex ends with a space, which is significant."] if pattern.endswith(" ") else []
        if has_marks:
            # with_marks raises if no stage changes. The extra stage always changes, which avoids that error.
            rewritten_stage, _ = bpe.resolve_stages(bpe.with_marks([stage, r"\p{L}"]))
            if rewritten_stage == stage:
                notes.append(r"+marks changes nothing here: the regex has no \p{L} without \p{M}.")
            stage = rewritten_stage
        pattern_name = bpe.find_pattern_name(stage)
        return cls(pattern_name or f"regex {variant_id}", pattern_name or str(stage), note=" ".join(notes))

    @property
    def is_custom_regex(self) -> bool:
        return not self.is_pretrained and self.source not in bpe.PATTERN_NAMES

    @property
    def option(self) -> tuple[str, str]:
        """The name and value of the `bpelab compare` option that selects this variant."""
        return "tokenizer" if self.is_pretrained else "pattern", self.source


def deduplicate_choices(choices: Sequence[VariantChoice]) -> list[VariantChoice]:
    """Remove duplicate `choices`. Replace a preset by its regex if a pretrained tokenizer has its name."""
    pretrained_names = {choice.name for choice in choices if choice.is_pretrained}
    return [
        VariantChoice(f"{choice.name} pattern", str(bpe.resolve_stages(choice.source)[0]))
        if choice.name in pretrained_names and not choice.is_pretrained
        else choice
        for choice in {choice.option: choice for choice in choices}.values()
    ]
