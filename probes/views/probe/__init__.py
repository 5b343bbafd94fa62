"""Arrange the blocks of a probe report for a terminal, and for a page, which always has the details."""

from collections.abc import Iterator
from dataclasses import replace

from probes.measures import ProbeResult
from probes.views.probe.probe_tables import build_detail_tables, build_main_tables, build_term_token_table
from probes.views.probe.summary import format_notes, format_summary
from probes.views.report_blocks import Block, Heading, PageBlock, Paragraph, Section

BLOCK_TEST_NOTE = (
    "Letters and marks are distinguished by Unicode category, because a test by Unicode block takes harakat "
    "for letters, and so finds 31 fused tokens in GPT-2's encoding of the twelve built-in Arabic terms (22 "
    "if it skips the marks that are split into bytes), where there are none."
)


def build_terminal_report(report: ProbeResult, include_details: bool = False) -> Iterator[Block]:
    yield Heading(", ".join(tokenizer_probes.name for tokenizer_probes in report.tokenizers))
    yield from map(Paragraph, format_summary(report))
    if include_details:
        yield from (*build_main_tables(report), *build_detail_tables(report))
    else:
        yield from (replace(table, definitions={}) for table in build_main_tables(report))
    yield from (Paragraph(note, "note") for note in format_notes(report))


def build_page_report(report: ProbeResult) -> Iterator[PageBlock]:
    yield from (Paragraph(line, "finding") for line in format_summary(report))
    yield from build_main_tables(report)
    if "Arabic" in (report.script, *report.scripts):
        yield Paragraph(BLOCK_TEST_NOTE, "note")
    yield from (Paragraph(note, "note") for note in format_notes(report))
    tables = [build_term_token_table(report), *build_detail_tables(report)]
    yield Section("Details of the probes", tables, is_collapsed=True)
    if report.command:
        yield from (Heading("Equivalent command"), Paragraph(report.command, "command"))
