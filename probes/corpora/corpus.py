"""The Corpus class, a labeled stream of documents, with its read options and errors."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse
from pathlib import Path
from typing import Literal, NamedTuple

from probes.base.errors import InputError
from probes.base.shell_commands import CommandOptions

PLAIN_TEXT = "plain text"
SEPARATED_TEXT = "text with document separators"
BATCH_CHARACTER_COUNT = 1 << 19


class RecordBatch(NamedTuple):
    """Consecutive records (lines or cells) of a corpus. Each nonblank record is a document."""

    records: list[str]
    format_name: str = ""  # Such as "CSV". Empty for in-memory text.
    field: str | None = None  # The field that was read; a column number if the table has no header.
    field_names: tuple[str, ...] = ()  # The values that `ReadOptions.field` can take for this file.


@dataclass
class ReadStatistics:
    """The formats, counts and fields recorded by the latest iteration over a corpus."""

    formats: tuple[str, ...] = ()  # For display, such as "CSV, field 'text'".
    document_count: int = 0
    byte_count: int = 0  # Of the documents in UTF-8.
    field: str | None = None  # `field` and `field_names` describe the first file that has fields.
    field_names: tuple[str, ...] = ()

    def add_batch(self, batch: RecordBatch, documents: list[str]) -> None:
        self.document_count += len(documents)
        if batch.format_name:
            field_suffix = "" if batch.field is None else f", field {batch.field!r}"
            self.formats = tuple(dict.fromkeys([*self.formats, batch.format_name + field_suffix]))
            self.byte_count += len("".join(documents).encode(errors="surrogatepass"))
        if self.field is None:
            self.field, self.field_names = batch.field, batch.field_names


class CorpusError(InputError):
    """A corpus cannot be found or read. The message is one line: `reason`, then command-line `advice`.

    `option` is the attribute of `ReadOptions` that may resolve the error, and `fields` lists the values
    that `ReadOptions.field` can take.
    """

    def __init__(
        self,
        reason: str,
        fields: Sequence[str] = (),
        *,
        option: Literal["field", "encoding"] | None = None,
        advice: str = "",
    ) -> None:
        super().__init__(f"{reason}; {advice}" if advice else reason)
        self.reason = reason
        self.fields = tuple(fields)
        self.option = option


@dataclass(frozen=True)
class ReadOptions:
    """The values of --field, --encoding, --whole-files and --document-separator."""

    field: str | None = None
    encoding: str | None = None
    whole_files: bool = False
    document_separator: str | None = None

    def __post_init__(self) -> None:
        if self.document_separator == "":
            raise CorpusError("--document-separator must not be empty")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            advice = "--encoding must be a Python codec name, such as cp1252"
            reason = f"unknown encoding {self.encoding!r}"
            raise CorpusError(reason, option="encoding", advice=advice) from None

    @property
    def options(self) -> CommandOptions:
        return (
            ("field", self.field),
            ("encoding", self.encoding),
            ("whole-files", self.whole_files),
            ("document-separator", self.document_separator),
        )


@dataclass(frozen=True)
class Corpus:
    """An iterable of documents. Each iteration reads the documents from `source` again."""

    label: str
    source: str  # The command-line argument that reopens the corpus, before shell quoting.
    read_batches: Callable[[], Iterable[RecordBatch]] = dataclasses.field(repr=False)
    credit: str = ""  # The attribution of a public corpus.
    paths: tuple[Path, ...] = dataclasses.field(default=(), repr=False)
    size: int | None = None  # The total file size in bytes. None for a pipe or in-memory text.
    directory: Path | None = None  # Set if the corpus was given as a directory.
    glob: str | None = None  # The absolute glob pattern that matched `paths`, if any.
    language_name: str | None = None  # The English name of the language. Set only for named corpora.
    note: str | None = None  # A warning about the corpus, which reports display with its results.
    read_statistics: ReadStatistics = dataclasses.field(
        default_factory=ReadStatistics, compare=False, repr=False
    )

    @classmethod
    def from_texts(cls, label: str, documents: Iterable[str]) -> Corpus:
        """Create a corpus from in-memory documents."""
        if hasattr(documents, "columns"):  # Iterating over a DataFrame yields its column names.
            raise CorpusError(f"corpus {label!r} is a {type(documents).__name__}: pass its text column")
        if isinstance(documents, str) or not isinstance(documents, Iterable):
            raise CorpusError(f"corpus {label!r} must be a list of documents, not {type(documents).__name__}")
        records = list(documents)
        for document_number, record in enumerate(records, 1):
            if not isinstance(record, str):
                type_name = type(record).__name__
                raise CorpusError(f"corpus {label!r}: document {document_number} is {type_name}, not str")
        return cls(label, label, lambda: [RecordBatch(records)])

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(documents for _, documents in self.iter_batches())

    def iter_with_line_endings(self) -> Iterator[str]:
        """Yield the documents, appending a line feed to those read from a plain text file."""
        for batch, documents in self.iter_batches():
            yield from [f"{line}\n" for line in documents] if batch.format_name == PLAIN_TEXT else documents

    def iter_batches(self) -> Iterator[tuple[RecordBatch, list[str]]]:
        """Yield each batch with its nonblank documents, and update the read statistics."""
        statistics = self.read_statistics
        vars(statistics).update(vars(ReadStatistics()))  # Reset in place: the corpus is frozen.
        for batch in self.read_batches():
            documents = list(filterfalse(str.isspace, filter(None, batch.records)))
            statistics.add_batch(batch, documents)
            yield batch, documents
        if not statistics.document_count:
            source_name = "standard input" if self.source == "-" else escape_name(self.source)
            has_other_format = bool(set(statistics.formats) - {PLAIN_TEXT})
            format_note = f" (read as {statistics.formats[0]})" if has_other_format else ""
            raise CorpusError(f"{source_name} is empty{format_note}: a corpus needs at least one document")


def batch_documents(
    documents: Iterable[str], batch_character_count: int = BATCH_CHARACTER_COUNT
) -> Iterator[list[str]]:
    """Group `documents` into lists of about `batch_character_count` characters, to bound memory use."""
    batch, character_count = [], 0
    for document in documents:
        batch.append(document)
        character_count += len(document) + 1
        if character_count >= batch_character_count:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def can_reopen(corpora: Iterable[Corpus], read_options: ReadOptions | None) -> bool:
    """Return whether a shell command can reopen all of `corpora`. None means unknown `read_options`."""
    # Only named corpora have a credit, and they ignore the read options.
    return all(corpus.credit or (read_options and corpus.size is not None) for corpus in corpora)


def escape_name(source: object) -> str:
    """Format the path or spec `source` for a message, using `repr` if it is not printable."""
    return str(source) if str(source).isprintable() else repr(str(source))
