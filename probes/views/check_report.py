"""The report of a check of one pattern or two."""

from collections.abc import Iterable, Iterator

from probes.checks.pattern_check import PatternCheckResult
from probes.views.lower_bound_report import build_page_survey, build_terminal_survey
from probes.views.report_blocks import Block, Cell, Heading, PageBlock, Paragraph, Table, transpose_rows
from probes.views.validation_report import LIBRARY_TITLES

type LabeledSplits = tuple[str, list[str], list[str]]  # A text's label, and its chunks under A and B.


def build_terminal_report(check: PatternCheckResult) -> list[Block]:
    return [*build_verdicts(check), *build_split_tables(check), *build_terminal_survey(check)]


def build_page_report(check: PatternCheckResult) -> list[PageBlock]:
    return [*build_verdicts(check), *build_page_survey(check), *build_split_tables(check)]


def build_verdicts(check: PatternCheckResult) -> Iterator[Block]:
    """Yield the name of each pattern, with its verdict and a line for each library."""
    for label, pattern_check in [("A: ", check), ("B: ", check.other)] if check.other else [("", check)]:
        yield from (Heading(label + pattern_check.pattern), Paragraph(pattern_check.verdict))
        for library, disagreement in pattern_check.disagreements.items():
            if not disagreement:
                title = LIBRARY_TITLES[library]
                yield Paragraph(f"{title} splits the test texts as bpelab does, after export.")
            elif disagreement != pattern_check.first_disagreement or not pattern_check.covers_all_text:
                yield Paragraph(disagreement)


def format_chunk_cells(chunks: list[str]) -> list[str | Cell]:
    return [str(len(chunks)), Cell.from_pieces(list(map(str.encode, chunks)))]


def build_split_tables(check: PatternCheckResult) -> Iterator[Block]:
    title = "Marks, joiners and emoji"
    splits = {f"{sample.script}: {sample.feature}": sample.chunks for sample in check.cuts}
    if not check.other:
        rows = [[label, *format_chunk_cells(chunks)] for label, chunks in splits.items()]
        yield Table(title, transpose_rows(["Sample", "Chunks", "Split"], rows), is_last_column_text=True)
        return
    sample_splits = zip(splits, splits.values(), (sample.chunks for sample in check.other.cuts), strict=True)
    yield build_difference_table(title, "Sample", sample_splits)
    differences = (
        (ascii(difference.text), difference.chunks, difference.other_chunks)
        for difference in check.differences
    )
    yield build_difference_table("Texts that they split differently", "Text", differences)
    if check.proved_alike:
        yield Paragraph("They split all text identically (proved).")
    elif not check.differences:
        yield Paragraph("The search found no text that they split differently (not proved).")


def build_difference_table(title: str, heading: str, splits: Iterable[LabeledSplits]) -> Table:
    rows = []
    for label, chunks_a, chunks_b in splits:
        chunks_by_pattern = {"both": chunks_a} if chunks_a == chunks_b else {"A": chunks_a, "B": chunks_b}
        rows += [[label, side, *format_chunk_cells(chunks)] for side, chunks in chunks_by_pattern.items()]
    columns = transpose_rows([heading, "Pattern", "Chunks", "Split"], rows)
    return Table(title, columns, label_count=2, is_last_column_text=True)
