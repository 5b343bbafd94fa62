"""The report of a validation: a row for each library, then notes and disagreements."""

from collections.abc import Iterator

from probes.checks.validation_results import EncodingMismatch, ValidationResult
from probes.views.escaping import escape_token
from probes.views.formatting import format_number
from probes.views.report_blocks import Block, Cell, Heading, Paragraph, Table, transpose_rows

LIBRARY_TITLES = {"tiktoken": "tiktoken", "huggingface": "Hugging Face"}
REFERENCE_TITLES = {"original": "the original", "export": "our export"}
MAX_SHOWN_LENGTH = 60  # Characters or tokens of a disagreement that could not be shrunk.


def build_report(validation: ValidationResult) -> Iterator[Block]:
    reference_suffix = "" if validation.against == validation.tokenizer else f" against {validation.against}"
    yield Heading(f"{validation.tokenizer}{reference_suffix}, on {', '.join(validation.corpora)}")
    rows = []
    for agreement in validation.libraries:
        labels = LIBRARY_TITLES[agreement.library], REFERENCE_TITLES[agreement.reference], agreement.status
        rows.append([*labels, *map(format_number, (agreement.documents, agreement.bytes, agreement.tokens))])
    headings = ["Library", "Reference", "Result", "Documents", "Bytes", "Tokens"]
    yield Table("", transpose_rows(headings, rows), label_count=3)
    for agreement in validation.libraries:
        library = LIBRARY_TITLES[agreement.library]
        if agreement.note:
            prefix = f"Documents skipped: {agreement.skipped:,}. The first: " if agreement.skipped else ""
            yield Paragraph(f"{library}: {prefix}{agreement.note}")
        if agreement.disagreement:
            yield build_disagreement_table(agreement.disagreement, library)
    yield Heading(format_verdict(validation))


def build_disagreement_table(disagreement: EncodingMismatch, library: str) -> Table:
    text = repr(disagreement.text[:MAX_SHOWN_LENGTH]) + " ..." * (len(disagreement.text) > MAX_SHOWN_LENGTH)
    title = f"{library} first differs in document {disagreement.document:,} of {disagreement.corpus}: {text}"
    cells = [
        format_tokens(disagreement.our_tokens, disagreement.our_ids),
        format_tokens(disagreement.their_tokens, disagreement.their_ids),
    ]
    return Table(title, [("Library", ["bpelab", library]), ("Tokens (ids)", cells)], is_last_column_text=True)


def format_tokens(tokens: tuple[str, ...], ids: tuple[int, ...]) -> Cell:
    labels = list(map("{} ({})".format, (escape_token(token.encode()) for token in tokens), ids, strict=True))
    text = "  ".join(labels[:MAX_SHOWN_LENGTH]) + " ..." * (len(labels) > MAX_SHOWN_LENGTH)
    return Cell(text or "no tokens", "code")


def format_verdict(validation: ValidationResult) -> str:
    statuses = {agreement.status for agreement in validation.libraries}
    if validation.passed:
        return "Passed: the ids are the same."
    if "disagreed" in statuses:
        return "Failed: the ids differ."
    if "agreed" in statuses:
        return "Failed: the original could not be run."
    return "Failed: nothing could be compared."
