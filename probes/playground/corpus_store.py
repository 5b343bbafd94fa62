"""The playground's training corpora: command-line corpora, the built-in sample, and uploaded files."""

import tempfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, product
from pathlib import Path, PureWindowsPath

from probes.corpora import Corpus, CorpusError, ReadOptions, RecordBatch, open_corpus, sample
from probes.corpora.samples import SAMPLE_NAMES
from probes.playground import limits


@dataclass(frozen=True, eq=False)
class CorpusEntry:
    """An in-memory corpus. Compared by identity, so files with equal names are distinct cache keys."""

    corpus: Corpus
    byte_count: int
    checksum: int  # The CRC-32 of the text.
    read_options: ReadOptions
    field_name: str | None  # The column or JSON key that was read.
    field_names: tuple[str, ...]  # All columns or JSON keys of the file.
    is_default: bool = False  # Whether the corpus is selected when the page opens.
    file_name: str | None = None  # `file_name` and `file_bytes` are set only for an uploaded file.
    file_bytes: bytes = field(default=b"", repr=False)

    def is_reproducible_with(self, read_options: ReadOptions) -> bool:
        """Return whether reading the source with `read_options` would produce this entry's text."""
        if read_options == self.read_options or self.corpus.credit:  # Built-in corpora ignore read options.
            return True
        if self.corpus.size is None:  # A pipe cannot be read again.
            return False
        try:
            if self.file_name:
                reloaded_entry = load_uploaded_file(self.file_name, self.file_bytes, read_options)
            else:
                corpus = open_corpus(self.corpus.source, read_options)
                reloaded_entry = load_corpus_entry(corpus, read_options, limits.MAX_COMMAND_LINE_CORPUS_BYTES)
        except CorpusError, OSError:
            return False
        return reloaded_entry.checksum == self.checksum


class CorpusStore:
    def __init__(self, corpora: Sequence[Corpus], read_options: ReadOptions) -> None:
        self.read_options = read_options
        self.entries: dict[str, CorpusEntry] = {}  # Requests and URLs refer to a corpus by its key.
        sources = {corpus.source for corpus in corpora}
        for corpus in [*corpora, *(corpus for corpus in sample() if corpus.source not in sources)]:
            entry = load_corpus_entry(corpus, read_options, limits.MAX_COMMAND_LINE_CORPUS_BYTES)
            self.add_entry(replace(entry, is_default=not sources or corpus.source in sources))

    def get_entries(self, corpus_keys: Iterable[str]) -> tuple[CorpusEntry, ...]:
        try:
            entries = tuple(self.entries[corpus_key] for corpus_key in dict.fromkeys(corpus_keys))
        except KeyError as error:
            raise CorpusError(
                f"Corpus {error} does not exist. It may have been replaced or removed. Reload the page."
            ) from None
        if not entries:
            raise CorpusError("Select at least one corpus to train on.")
        return entries

    def add_file(
        self, file_name: str, file_bytes: bytes, field_name: str | None = None, encoding: str | None = None
    ) -> str:
        """Load an uploaded file and return its corpus key. Replace any earlier upload named `file_name`."""
        file_name = PureWindowsPath(file_name).name  # Treats both / and \ as separators.
        if file_name in ("", "..") or not file_name.isprintable():
            raise CorpusError(f"{file_name!r} is not a valid file name.")
        keys_by_name = {entry.file_name: key for key, entry in self.entries.items() if entry.file_name}
        if file_name not in keys_by_name and len(keys_by_name) >= limits.MAX_UPLOAD_COUNT:
            raise CorpusError(f"Cannot add {file_name}: the limit is {limits.MAX_UPLOAD_COUNT} files.")
        field_name = field_name or self.read_options.field
        encoding = encoding or self.read_options.encoding
        read_options = replace(self.read_options, field=field_name, encoding=encoding)
        entry = load_uploaded_file(file_name, file_bytes, read_options)
        if file_name in keys_by_name:
            del self.entries[keys_by_name[file_name]]
        return self.add_entry(entry)

    def select_field(self, corpus_key: str, field_name: str) -> str:
        """Reload the uploaded file `corpus_key` using `field_name`, and return the new corpus key."""
        entry = self.get_uploaded_entry(corpus_key)
        return self.add_file(str(entry.file_name), entry.file_bytes, field_name, entry.read_options.encoding)

    def remove_file(self, corpus_key: str) -> None:
        self.get_uploaded_entry(corpus_key)
        del self.entries[corpus_key]

    def get_uploaded_entry(self, corpus_key: str) -> CorpusEntry:
        (entry,) = self.get_entries([corpus_key])
        if not entry.file_name:
            raise CorpusError(f"Corpus {corpus_key!r} is not an uploaded file, so it is read-only.")
        return entry

    def add_entry(self, entry: CorpusEntry) -> str:
        """Store `entry` and return its key. A label that is in use gets a numeric suffix."""
        corpus = entry.corpus
        used_labels = {other_entry.corpus.label for other_entry in self.entries.values()}
        label_stem = corpus.label.replace("=", "-").lstrip("-")  # The label must be valid in LABEL=PATH.
        labels = chain([corpus.label], (f"{label_stem}_{suffix}" for suffix in count(2)))
        label = next(label for label in labels if label not in used_labels)
        if label != corpus.label:
            entry = replace(entry, corpus=replace(corpus, label=label, source=f"{label}={corpus.source}"))
        # The checksum distinguishes different texts with equal labels. The built-in sample never varies.
        corpus_key = corpus.label if corpus.source in SAMPLE_NAMES else f"{label}@{entry.checksum:08x}"
        self.entries[corpus_key] = entry
        return corpus_key


def find_common_options(entries: Sequence[CorpusEntry]) -> ReadOptions | None:
    """Return one ReadOptions value that reproduces the text of all `entries`, or None if none exists."""
    fields = dict.fromkeys(entry.read_options.field for entry in entries)
    encodings = dict.fromkeys(entry.read_options.encoding for entry in entries)
    for field_name, encoding in product(fields, encodings):
        read_options = replace(entries[0].read_options, field=field_name, encoding=encoding)
        if all(entry.is_reproducible_with(read_options) for entry in entries):
            return read_options
    return None


def load_uploaded_file(file_name: str, file_bytes: bytes, read_options: ReadOptions) -> CorpusEntry:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, file_name)
        try:
            path.write_bytes(file_bytes)
            corpus = replace(open_corpus(path, read_options), source=f"./{file_name}", paths=())
            entry = load_corpus_entry(corpus, read_options, limits.MAX_UPLOAD_BYTES)
        except CorpusError as error:
            # If `error.option` is set, the page shows a form, so omit the command-line advice.
            message = (error.reason if error.option else str(error)).replace(str(path), file_name)
            raise CorpusError(message, error.fields, option=error.option) from None
        except OSError as error:
            raise CorpusError(f"{file_name} cannot be read: {error.strerror or error}") from None
    return replace(entry, file_name=file_name, file_bytes=file_bytes)


def load_corpus_entry(corpus: Corpus, read_options: ReadOptions, max_bytes: int) -> CorpusEntry:
    documents, byte_count, checksum = [], 0, 0
    for document in corpus:
        document_bytes = document.encode()
        byte_count, checksum = byte_count + len(document_bytes), zlib.crc32(document_bytes + b"\n", checksum)
        if byte_count > max_bytes:
            raise CorpusError(
                f"{corpus.source} is over {max_bytes // limits.MB} MB, the playground's limit. "
                "Use a smaller file, or `bpelab compare`."
            )
        documents.append(document)
    cached_corpus = replace(corpus, read_batches=lambda: [RecordBatch(documents)])
    field_name, field_names = corpus.read_statistics.field, corpus.read_statistics.field_names
    return CorpusEntry(cached_corpus, byte_count, checksum, read_options, field_name, field_names)
