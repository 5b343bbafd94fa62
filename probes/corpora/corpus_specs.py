"""Resolve corpus specs: a path, a glob, -, a corpus name, or LABEL= followed by one of these."""

import difflib
import fnmatch
import glob
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from .corpus import Corpus, CorpusError, ReadOptions, escape_name
from .downloads import load_catalog, open_downloads
from .files import concatenate_paths, open_path, open_stdin
from .samples import SAMPLE_NAMES, open_sample, sample

type CorpusSpec = str | Path | Corpus
type Corpora = CorpusSpec | Iterable[CorpusSpec] | Mapping[str, Iterable[str]]

COLLECTION_NAMES = ("sample", "ntrex")  # Each name expands to several corpora.
_DEFAULT_OPTIONS = ReadOptions()


def open_corpus(spec: str | Path, options: ReadOptions = _DEFAULT_OPTIONS) -> Corpus:
    """Open the single corpus `spec`, downloading it if necessary. Files are read during iteration."""
    spec = os.fspath(spec)
    _reject_collection(spec)
    corpus, *extra_corpora = _resolve_spec(spec, options)
    if extra_corpora:
        reason = f"{spec!r} matches {len(extra_corpora) + 1} paths, but one corpus is required"
        raise CorpusError(reason, advice="LABEL=GLOB reads them as one corpus")
    return corpus


def open_corpora(specs: Corpora, options: ReadOptions = _DEFAULT_OPTIONS) -> list[Corpus]:
    """Open several specs, or a mapping from label to documents. Globs and collections are expanded."""
    if isinstance(specs, Mapping):
        return [Corpus.from_texts(label, texts) for label, texts in specs.items()]
    if hasattr(specs, "columns"):  # Iterating over a DataFrame yields its column names.
        reason = f"specs must not be a {type(specs).__name__}"
        raise CorpusError(reason, advice="pass its text column, as in {LABEL: table['text']}")
    corpora: list[Corpus] = []
    for spec in [specs] if isinstance(specs, str | Path | Corpus) else specs:
        corpora += [spec] if isinstance(spec, Corpus) else _resolve_spec(os.fspath(spec), options)
    _reject_duplicates(corpora)
    return corpora


def infer_read_options(*arguments: object) -> ReadOptions | None:
    """Return the default ReadOptions if `arguments` contain only unopened specs, otherwise None."""
    specs = [
        spec
        for argument in arguments
        for spec in (argument if isinstance(argument, list | tuple) else [argument])
    ]
    return _DEFAULT_OPTIONS if all(isinstance(spec, str | Path | None) for spec in specs) else None


def _resolve_spec(spec: str, options: ReadOptions) -> list[Corpus]:
    if corpora := _open_literal_spec(spec, options) or _open_glob(spec, options):
        return corpora
    label, equals_sign, unlabeled_spec = spec.partition("=")
    if not (label and equals_sign):
        raise _build_not_found_error(spec, spec)
    _reject_collection(unlabeled_spec)
    if corpora := _open_literal_spec(unlabeled_spec, options):
        return [replace(corpora[0], label=label, source=spec)]
    if paths := _expand_glob(unlabeled_spec):
        corpus = concatenate_paths(label, spec, paths, options)
        return [replace(corpus, glob=_make_absolute_glob(unlabeled_spec))]
    raise _build_not_found_error(spec, unlabeled_spec)


def _open_literal_spec(spec: str, options: ReadOptions) -> list[Corpus]:
    if spec == "-":
        return [open_stdin(options)]
    if path := _find_existing_path(spec):  # An existing path takes precedence over a name or a glob.
        return [open_path(path, spec, options)]
    if spec == "sample":
        return sample()
    if spec in SAMPLE_NAMES:
        return [open_sample(spec)]
    if spec == "ntrex":
        return open_downloads(sorted(fnmatch.filter(load_catalog(), "ntrex:*")))
    return open_downloads([spec]) if spec in load_catalog() else []


def _open_glob(glob_pattern: str, options: ReadOptions) -> list[Corpus]:
    """Open one corpus per matching path. If labels collide, label the corpora by their relative paths."""
    if not (paths := _expand_glob(glob_pattern)):
        return []
    absolute_glob = _make_absolute_glob(glob_pattern)
    corpora = [replace(open_path(path, str(path), options), glob=absolute_glob) for path in paths]
    if len({corpus.label for corpus in corpora}) == len(corpora):
        return corpora
    common_directory = os.path.commonpath(paths)
    labels = [path.relative_to(common_directory).as_posix().replace("=", "-") for path in paths]
    return [
        replace(corpus, label=label, source=f"{label}={corpus.source}")
        for corpus, label in zip(corpora, labels, strict=True)
    ]


def _expand_glob(glob_pattern: str) -> list[Path]:
    """Return the sorted paths that match `glob_pattern`, omitting any parent of another match."""
    if "\0" in glob_pattern:
        return []
    paths = set(map(Path, glob.glob(os.path.expanduser(glob_pattern), recursive=True)))  # noqa: PTH111, PTH207
    return sorted(paths - {parent for path in paths for parent in path.parents})


def _make_absolute_glob(glob_pattern: str) -> str:
    return os.path.normpath(Path(glob.escape(str(Path.cwd())), os.path.expanduser(glob_pattern)))  # noqa: PTH111


def _find_existing_path(spec: str) -> Path | None:
    # Some shells do not expand ~ in LABEL=~/file. Unlike pathlib, os.path accepts any string as `spec`.
    for candidate in (spec, os.path.expanduser(spec)):  # noqa: PTH111
        if os.path.exists(candidate):  # noqa: PTH110
            return Path(candidate)
    return None


def _reject_collection(spec: str) -> None:
    if spec in COLLECTION_NAMES and not _find_existing_path(spec):
        example_name = fnmatch.filter([*SAMPLE_NAMES, *load_catalog()], f"{spec}:*")[0]
        raise CorpusError(f"{spec!r} names several corpora, but one is required, such as {example_name}")


def _build_not_found_error(spec: str, unlabeled_spec: str) -> CorpusError:
    if set(unlabeled_spec) & set("*?["):
        return CorpusError(f"no path matches the glob {unlabeled_spec[:300]!r}")
    query = unlabeled_spec[:300].lower()
    corpus_names = (*COLLECTION_NAMES, *SAMPLE_NAMES, *load_catalog())
    name_by_key = {corpus_name.lower(): corpus_name for corpus_name in corpus_names}
    # Language codes differ by a letter or two, so a common prefix (hi, hin, hindi) ranks above similarity.
    qualified_keys = [key for key in name_by_key if ":" in key and ":" in query]
    prefix_matches = [key for key in qualified_keys if key.startswith(query) or query.startswith(key)]
    matching_keys = prefix_matches[:3] or difflib.get_close_matches(query, name_by_key, cutoff=0.75)
    suggestions = " or ".join(name_by_key[key] for key in matching_keys)
    advice = f"did you mean {suggestions}?" if suggestions else ""
    return CorpusError(f"no file, directory or named corpus {spec[:300]!r}", advice=advice)


def _reject_duplicates(corpora: list[Corpus]) -> None:
    corpus_by_label: dict[str, Corpus] = {}
    for corpus in corpora:
        if previous_corpus := corpus_by_label.get(corpus.label):
            sources = f"{escape_name(previous_corpus.source)} and {escape_name(corpus.source)}"
            reason = f"{sources} are both labeled {corpus.label!r}"
            raise CorpusError(reason, advice="change one label with LABEL=PATH")
        corpus_by_label[corpus.label] = corpus
    if sum(corpus.source in ("-", f"{corpus.label}=-") for corpus in corpora) > 1:
        raise CorpusError("standard input can be read only once, so only one corpus can be -")
