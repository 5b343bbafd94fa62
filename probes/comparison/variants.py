"""Build and validate the variants of a comparison, before any text is read."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, Literal, Self

import bpe
from probes.base.errors import InputError
from probes.base.shell_commands import CommandOptions
from probes.measures.tokenizer_loading import AnyTokenizer, open_tokenizer
from probes.training.options import Recipe, TrainOptions

BYTE_COUNT = 256
PORTABLE_FILE_STEM = re.compile(r"\w[\w+.-]{0,80}")


@dataclass(frozen=True)
class Variant:
    """One side of a comparison: a recipe to train with, or a tokenizer that is already trained."""

    name: str
    command_options: (
        CommandOptions | None
    )  # The options of `bpelab compare` that select this variant, if any.
    recipe: Recipe | None = None
    # By requested size. A missing size is derived by truncating the largest tokenizer.
    tokenizers: Mapping[int, AnyTokenizer] = field(default_factory=dict)
    is_held_out: bool = True  # False if the variant may have been trained on the evaluated text.
    has_fixed_size: bool = False  # Whether the tokenizer ignores the requested vocabulary size.
    like_tokenizer: tuple[str, bpe.Tokenizer] | None = None  # The name and tokenizer of `like`.

    @classmethod
    def from_pretrained(cls, name: str, source: object, truncate: bool = False) -> Self:
        tokenizer = open_tokenizer(source)
        options = (("tokenizer", source),) if isinstance(source, str) else None
        has_fixed_size = not (truncate and isinstance(tokenizer, bpe.Tokenizer))
        tokenizers = {tokenizer.vocab_size: tokenizer}
        return cls(name, options, None, tokenizers, is_held_out=False, has_fixed_size=has_fixed_size)

    @classmethod
    def from_recipe(cls, name: str, recipe: Recipe, options: CommandOptions | None = None) -> Self:
        extends_pretrained = isinstance(recipe, TrainOptions) and recipe.start_from is not None
        return cls(name, options, recipe, is_held_out=not extends_pretrained)

    @property
    def kind(self) -> Literal["options", "function", "pretrained"]:
        if self.recipe is None:
            return "options" if self.is_held_out else "pretrained"  # The playground trains its own patterns.
        return "options" if isinstance(self.recipe, TrainOptions) else "function"

    @property
    def largest_tokenizer(self) -> AnyTokenizer:
        return self.tokenizers[max(self.tokenizers)]

    def get_size_reached(self, vocab_size: int) -> int:
        """Return the actual vocabulary size of the tokenizer that is evaluated at `vocab_size`."""
        actual_size = self.tokenizers.get(vocab_size, self.largest_tokenizer).vocab_size
        return actual_size if self.has_fixed_size else min(vocab_size, actual_size)

    def get_tokenizer(self, vocab_size: int) -> AnyTokenizer:
        """Return the tokenizer at `vocab_size`, by truncating a larger one if none was trained at it."""
        tokenizer = self.tokenizers.get(vocab_size, self.largest_tokenizer)
        is_too_large = not self.has_fixed_size and tokenizer.vocab_size > vocab_size
        if not is_too_large or not isinstance(tokenizer, bpe.Tokenizer):
            return tokenizer
        if self.recipe is None:
            return tokenizer.truncated(vocab_size)
        # Renumber the recipe's special tokens to follow the last merge, as training at `vocab_size` does.
        last_id, id_offset = max(tokenizer.vocabulary.tokens), tokenizer.vocab_size - vocab_size
        added_tokens = [
            replace(token, id=token.id - id_offset) if token.id > last_id else token
            for token in tokenizer.added_tokens
        ]
        return tokenizer.truncated(vocab_size).replaced(added=added_tokens)

    def get_settings(self) -> dict[str, Any]:
        """Return the tokenizer's pattern and the recipe's non-default fields, as JSON values."""
        settings: dict[str, Any] = {}
        if isinstance(recipe := self.recipe, TrainOptions):
            defaults = vars(type(recipe)())
            settings = {key: value for key, value in vars(recipe).items() if value not in (defaults[key], [])}
            if recipe.parity:
                settings["parity"] = list(recipe.parity)
            start_tokenizer = settings.pop("start_from", None)
            if start_tokenizer and start_tokenizer.vocab_size > BYTE_COUNT:
                settings["start_from"] = f"{start_tokenizer.vocab_size:,} tokens"
        elif recipe:
            settings["function"] = getattr(recipe, "__name__", type(recipe).__name__)
        if isinstance(tokenizer := self.largest_tokenizer, bpe.Tokenizer):
            settings["pattern"] = bpe.find_pattern_name(tokenizer.stages) or tokenizer.pattern
        return settings

    def apply_defaults(self, normalize: str | None, mix: float | None) -> Self:
        """Apply the comparison's `normalize` and `mix`, unless the recipe sets its own."""
        if isinstance(recipe := self.recipe, TrainOptions):
            mix = mix if recipe.mix is None else recipe.mix
            return replace(self, recipe=replace(recipe, normalize=recipe.normalize or normalize, mix=mix))
        if recipe and (normalize or mix is not None):
            raise InputError(f"normalize and mix do not apply to the function {self.name!r}: set them in it.")
        return self


def build_like_variants(source: object, all_paths: Sequence[str] = ()) -> list[Variant]:
    """Train from scratch with a tokenizer's pre-tokenization, without and with +marks.

    A pattern that keeps marks and has no letter-only form, such as o200k, gives a single variant.
    """
    source_tokenizer = bpe.load(source)
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    name = PurePath(path or "tokenizer").name.removesuffix(".json") or "tokenizer"
    if path and any(PurePath(other_path).name == PurePath(path).name for other_path in {*all_paths} - {path}):
        name = path.removesuffix(".json")
    stages, pretokenizer = source_tokenizer.stages, source_tokenizer.pretokenizer
    start_tokenizer = bpe.from_merges([], stages).replaced(
        normalizer=pretokenizer.normalizer, prefix_space=pretokenizer.prefix_space
    )
    recipe = TrainOptions(start_from=start_tokenizer)
    style_variant = Variant(f"{name}-style", (("like", path),) if path else None, recipe)
    if "+marks" in (pattern := bpe.find_pattern_name(stages) or ""):
        no_marks_recipe = replace(recipe, pattern=pattern.replace("+marks", ""))
        return [Variant(f"{name}-style-no-marks", (), no_marks_recipe), style_variant]
    try:
        marks_recipe = replace(recipe, pattern=bpe.with_marks(stages))
    except bpe.PatternError:
        return [style_variant]
    marks_variant = Variant(f"{name}-style+marks", (), marks_recipe, like_tokenizer=(name, source_tokenizer))
    return [style_variant, marks_variant]


def build_variants(specs: Any, truncate: bool = False) -> list[Variant]:
    """Build a variant per pattern, recipe or tokenizer in `specs`: one, a list, or a mapping by name."""
    if isinstance(specs, Mapping):
        variants = [build_variant(spec, 0, truncate, name) for name, spec in specs.items()]
    else:
        spec_list = specs if isinstance(specs, Iterable) and not isinstance(specs, str) else [specs]
        variants = [build_variant(spec, position, truncate) for position, spec in enumerate(spec_list, 1)]
    if not (names := [variant.name for variant in variants]):
        raise InputError("patterns is empty: give at least one pattern, recipe or tokenizer.")
    if duplicate_names := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two variants have the name {duplicate_names[0]!r}. Give each variant once.")
    return variants


def build_variant(spec: Any, position: int, truncate: bool, name: str | None = None) -> Variant:
    """Build the variant of `spec`. If neither `name` nor `spec` gives a name, `position` numbers it."""
    if isinstance(spec, Variant):
        return spec
    if isinstance(spec, str):
        return Variant(name or spec, (("pattern", spec),), TrainOptions(bpe.resolve_stages(spec)))
    if isinstance(spec, Sequence):
        return Variant(name or " then ".join(map(str, spec)), None, TrainOptions(bpe.resolve_stages(spec)))
    if not name and getattr(spec, "__name__", "").isidentifier():
        name = spec.__name__
    if callable(spec) and not hasattr(spec, "encode"):  # The tokenizers of transformers are callable too.
        return Variant.from_recipe(name or f"recipe {position}", spec)
    return Variant.from_pretrained(name or f"tokenizer {position}", spec, truncate)


def get_tokenizer_paths(
    directory: Path, variants: Sequence[Variant], vocab_sizes: Sequence[int]
) -> dict[Path, tuple[Variant, int]]:
    """Map paths like cl100k-4096.json (pattern-2-4096.json for a non-portable name) to variant and size."""
    stems = [variant.name.replace(" ", "-") for variant in variants]
    folded_stems = [stem.casefold() for stem in stems]
    paths: dict[Path, tuple[Variant, int]] = {}
    for variant_number, (variant, stem) in enumerate(zip(variants, stems, strict=True), 1):
        if not PORTABLE_FILE_STEM.fullmatch(stem) or folded_stems.count(stem.casefold()) > 1:
            stem = f"pattern-{variant_number}"
        for vocab_size in vocab_sizes if variant.recipe else ():
            paths[directory / f"{stem}-{vocab_size}.json"] = variant, vocab_size
    return paths
