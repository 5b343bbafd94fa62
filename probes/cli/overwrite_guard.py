"""Check output paths. Without --force, a command replaces only an earlier output of the same format."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from probes.base.errors import InputError

if TYPE_CHECKING:
    from probes.corpora import Corpus


@dataclass(frozen=True)
class FileSignature:
    """A predicate that tests whether `regex` matches the first `max_header_bytes` bytes of a file."""

    regex: bytes
    max_header_bytes: int = 4096

    def __call__(self, path: Path) -> bool:
        with path.open("rb") as file:
            return re.match(self.regex, file.read(self.max_header_bytes), re.DOTALL) is not None


TOKENIZER_FILE = FileSignature(rb'\{\s*"format": "bpelab",')
HTML_REPORT = FileSignature(rb'<!doctype html>.*<meta name="generator" content="bpelab">')
CSV_REPORT = FileSignature(rb"(\xef\xbb\xbf)?pattern,vocab_size,vocab_size_reached,")
# A PDF stores its metadata at the end.
CHART_FILE = FileSignature(
    rb"(<\?xml|<svg).*<dc:title>bpelab<|\x89PNG.*tEXt\w+\0bpelab|%PDF.*/Creator \(bpelab\)",
    max_header_bytes=1 << 24,
)
DECIMAL_IDS_FILE = FileSignature(rb"[0-9 ]*\n?\Z")
JSON_IDS_FILE = FileSignature(rb'\{"ids": \[[0-9, ]*(\]\}?\n?)?\Z')
NPY_IDS_FILE = FileSignature(rb"\x93NUMPY.{4}\{'descr': '<u[24]', 'fortran_order': False, 'shape': \(\d+,\)")
DECODED_TEXT_FILE = FileSignature(rb"(?!)")  # Never matches: decoded text has no signature.


def validate_output_path(
    path: Path,
    is_replaceable: Callable[[Path], bool],
    force: bool,
    *,
    corpora: Iterable[Corpus] = (),
    tokenizers: Iterable[str | None] = (),
    files: Iterable[str | Path | None] = (),
) -> None:
    """Raise if writing `path` would overwrite user data or an input (`corpora`, `tokenizers`, `files`)."""
    from bpe.formats.output_files import check_output_path
    from bpe.formats.tokenizer_sources import list_source_files

    if path == Path("-"):
        raise InputError("The output path must be a file, got '-' (standard output).")
    input_paths = [Path("/dev/stdin"), *(Path(file) for file in files if file)]
    for corpus in corpora:
        if corpus.glob and Path(os.path.normpath(path.absolute())).full_match(corpus.glob):
            raise InputError(f"The output {path} matches the input glob {corpus.glob}.")
        input_paths += [*corpus.paths, *filter(None, [corpus.directory])]
    for tokenizer_source in filter(None, tokenizers):
        input_paths += list_source_files(tokenizer_source)
    check_output_path(path, input_paths, is_replaceable=is_replaceable, force=force)
