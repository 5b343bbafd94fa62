"""The result types of `probes.validate`. Field names are JSON keys."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

type ReferenceOrigin = Literal["original", "export"]


@dataclass(frozen=True)
class EncodingMismatch:
    """A minimal text that bpelab and a reference library encode differently. Field names are JSON keys."""

    corpus: str
    document: int  # The document number, starting at 1.
    text: str
    our_ids: tuple[int, ...]  # The ids from bpelab.
    their_ids: tuple[int, ...]  # The ids from the reference library.
    our_tokens: tuple[str, ...]
    their_tokens: tuple[str, ...]


@dataclass(frozen=True)
class LibraryAgreement:
    """The comparison with one library, up to the first disagreement. Field names are JSON keys."""

    library: str  # "tiktoken" or "huggingface"
    reference: ReferenceOrigin  # Whether the library loaded the source or bpelab's export.
    status: Literal["agreed", "disagreed", "not run"] = "not run"
    documents: int = 0  # The number of documents with identical ids.
    bytes: int = 0  # The byte count of those documents.
    tokens: int = 0  # The token count of those documents.
    skipped: int = 0  # The number of documents that bpelab or the library could not encode.
    note: str = ""  # Why the library was not run, or why the first document was skipped.
    disagreement: EncodingMismatch | None = None


@dataclass(frozen=True)
class ValidationResult:
    tokenizer: str
    against: str  # The source of the reference encoders. Defaults to `tokenizer`.
    corpora: tuple[str, ...]
    libraries: tuple[LibraryAgreement, ...]

    @property
    def passed(self) -> bool:
        """Whether no library disagreed and the original tokenizer (or, without one, an export) agreed."""
        original_agreements = [agreement for agreement in self.libraries if agreement.reference == "original"]
        has_agreed = any(agreement.status == "agreed" for agreement in original_agreements or self.libraries)
        return has_agreed and all(agreement.status != "disagreed" for agreement in self.libraries)

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, **asdict(self)}
