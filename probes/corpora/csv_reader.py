"""Read the text column of a CSV or TSV file. docs/corpora.md specifies header and separator detection."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched, chain, islice
from typing import NamedTuple

from .corpus import CorpusError, RecordBatch, batch_documents
from .decoding import BOM, MAX_DOCUMENT_CHARACTERS, iter_lines
from .fields import SAMPLE_RECORD_COUNT, build_field_error, match_fields, normalize_name, select_field

SEPARATORS = "\t|;,"
MAX_HEADER_LINE = 20  # Prevents parsing the rows of a narrower, concatenated table as titles.
# Sentinels that no corpus contains. NO_SEPARATOR lets a single-column table contain unquoted commas.
NO_SEPARATOR, ESCAPE = "\ud800", "\0"


class TableRow(NamedTuple):
    cells: list[str]
    separator: str
    line_number: int
    has_space_after_separators: bool  # True for punctuation in prose, as in "Reviews, May 2024".

    @property
    def is_possibly_prose(self) -> bool:
        return self.has_space_after_separators and self.separator in ",;" and not self.cells[0].isdecimal()


def has_columns(text_prefix: str, text_field: str | None) -> bool:
    """Return whether `text_prefix` starts a table. A single-column table requires a header on line 1."""
    lines = text_prefix.lstrip("\n").split("\n")[:SAMPLE_RECORD_COUNT]
    if text_field is None:
        return "text" in re.split(f'[{SEPARATORS}"]', lines[0]) and bool(_find_separators(lines))
    if (header := _find_header(lines, text_field)) and (header.cells[1:] or header.line_number == 1):
        return True
    rows = [row for separator in _find_separators(lines)[:1] for row in _parse_rows(lines, separator)]
    multi_cell_rows = [row for row in rows if row.cells[1:]]
    return 2 * sum(row.is_possibly_prose for row in multi_cell_rows) < len(multi_cell_rows)


def read_table(blocks: Iterable[str], source_name: str, text_field: str | None) -> Iterator[RecordBatch]:
    lines: Iterator[str] = (line + "\n" for line in iter_lines(blocks, source_name))
    sample_lines = list(islice(lines, SAMPLE_RECORD_COUNT))
    if not "".join(sample_lines).strip() and all(map(str.isspace, lines)):
        return
    separator, *tied_separators = _find_separators(sample_lines) or [NO_SEPARATOR]
    sample_rows = _parse_rows(sample_lines, separator)
    first_row = max(sample_rows, key=lambda row: (any(row.cells[1:]), any(row.cells)))
    location = f"{source_name}, line {first_row.line_number}"
    column_names = [str(column_number) for column_number in range(1, len(first_row.cells) + 1)]
    if text_field in column_names:
        if first_row.is_possibly_prose or (separator in ",;" and tied_separators):
            reason = f"{location}: {separator!r} may be either the separator or part of the text"
            raise CorpusError(reason, advice="add a header, or omit --field and name the file .txt")
        header = first_row._replace(line_number=0)
        lines = (line.removeprefix(BOM) for line in chain(sample_lines, lines))
    elif header_row := _find_header(sample_lines, text_field):
        header, column_names = header_row, [cell.strip() for cell in header_row.cells]
        lines = chain(sample_lines[header.line_number :], lines)
    else:
        reason = "the text field is unknown (start a title with '# '; with no header, give a column number)"
        raise build_field_error(list(map(str.strip, first_row.cells)), text_field, location, reason)
    rows = _parse_rows(sample_lines[header.line_number :], header.separator)
    column_samples = [
        [cell for row in rows for cell in row.cells[index : index + 1]] for index in range(len(column_names))
    ]
    column_index = select_field(column_names, column_samples, text_field, source_name)
    is_header_quoted = header.line_number > 0 and '"' in sample_lines[header.line_number - 1]
    if header.separator not in ",;" and not is_header_quoted:
        lines = _escape_literal_quotes(lines, header)
    text_cells = _read_column(lines, header, column_index, source_name)
    format_name = "TSV" if header.separator == "\t" else "CSV"
    for records in batched(text_cells, SAMPLE_RECORD_COUNT, strict=False):
        yield RecordBatch(list(records), format_name, column_names[column_index], tuple(column_names))


def _parse_rows(lines: list[str], separator: str) -> list[TableRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    reader, rows, line_index = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], 0
    for cells in reader:
        line, line_index = lines[line_index].rstrip(f"{separator}\n"), reader.line_num
        has_space_after_separators = line.count(separator) == line.count(f"{separator} ") > 0
        rows.append(TableRow(cells, separator, reader.line_num, has_space_after_separators))
    return rows


def _find_separators(lines: list[str], min_share: float = 0.5) -> list[str]:
    """Return the separators that give the largest share of rows one cell count, if above `min_share`."""
    share_by_separator = {}
    for separator in SEPARATORS:
        rows = [row.cells for row in _parse_rows(lines, separator) if any(row.cells)]
        if any(any(cells[1:]) for cells in rows):  # Excludes sentence terminators, such as | in Hindi.
            row_count_by_width = Counter(len(cells) for cells in rows if cells[1:])
            share_by_separator[separator] = max(row_count_by_width.values()) / len(rows)
    max_share = max(share_by_separator.values(), default=0)
    return [separator for separator, share in share_by_separator.items() if min_share < share == max_share]


def _find_header(lines: list[str], text_field: str | None) -> TableRow | None:
    """Return the first row that contains `text_field` and has more cells than any title row above it."""
    for separator in [*(_find_separators(lines, min_share=0) or SEPARATORS), NO_SEPARATOR]:
        title_width = 0
        for row in _parse_rows(lines[:MAX_HEADER_LINE], separator):
            nonblank_indices = [index for index, cell in enumerate(row.cells) if cell.strip()]
            row_width = 1 if row.has_space_after_separators else max(nonblank_indices, default=-1) + 1
            has_separator = len(row.cells) > 1 or separator == NO_SEPARATOR
            has_multiword_cell = any(" " in cell.strip() for cell in row.cells)
            is_sentence = text_field is None and row.has_space_after_separators and has_multiword_cell
            is_candidate = has_separator and not is_sentence and row_width > title_width
            if is_candidate and match_fields(row.cells, text_field):
                return row
            first_cell_segments = re.split(f"[{SEPARATORS}]", "".join(row.cells[:1]))
            if any(first_cell_segments[1:]) and match_fields(first_cell_segments, text_field):
                break  # The row is a header with another separator, not a title.
            if (row.line_number, row_width, title_width) == (2, 0, 1):  # A title and a blank row.
                title_width = 0
            elif not "".join(row.cells).startswith(("# ", "sep=")):
                title_width = max(title_width, row_width)
    return None


def _read_column(
    lines: Iterable[str], header: TableRow, column_index: int, source_name: str
) -> Iterator[str]:
    """Yield the cell at index `column_index` of each row. `header.line_number` is 0 if there is no header."""
    column_names = list(map(normalize_name, header.cells))
    required_indices = [index for index, cell in enumerate(column_names) if cell or index == column_index]
    reader = csv.reader(
        lines,
        delimiter=header.separator,
        escapechar=ESCAPE,
        skipinitialspace=header.has_space_after_separators,
        strict=True,
    )
    line_number, previous_cells = header.line_number + 1, column_names
    try:
        for cells in reader:
            if not any(map(str.strip, cells)):
                yield ""
            elif header.line_number and _is_header(cells, previous_cells, column_names, column_index):
                if [normalize_name(cell.strip(f'{BOM}"')) for cell in cells] != column_names:
                    reason = f"{source_name}, line {line_number}: a second header differs from the first"
                    raise CorpusError(reason, advice="pass the concatenated files separately")
            elif len(cells) <= required_indices[-1] or any(map(str.strip, cells[len(column_names) :])):
                location = f"{source_name}, line {line_number}"
                reason = f"{location}: expected {len(column_names)} cells, found {len(cells)}"
                raise CorpusError(reason, advice="quote text that contains the separator or a line break")
            else:
                previous_cells = cells
                yield cells[column_index]
            line_number = header.line_number + reader.line_num + 1
    except csv.Error:
        reason = f"{source_name}, line {line_number}: a quoted cell is not closed properly"
        raise CorpusError(reason, advice='write a quote inside a cell as ""') from None


def _is_header(
    cells: list[str], previous_cells: list[str], column_names: list[str], column_index: int
) -> bool:
    """Return whether the row `cells` is the header of a second, concatenated file.

    If only the text column's name matches, the cell of `previous_cells` at that index must be a number.
    """
    normalized_cells = list(map(normalize_name, cells))
    has_bom, text_column_name = cells[0].startswith(BOM), column_names[column_index]
    if has_bom or text_column_name not in normalized_cells or len(column_names) == 1:
        return has_bom
    previous_cell_by_name = dict(zip(normalized_cells, previous_cells, strict=False))
    is_previous_numeric = previous_cell_by_name.get(text_column_name, "").isdecimal()
    matching_names = set(column_names) & set(normalized_cells) - {""}
    return is_previous_numeric or normalized_cells == column_names or len(matching_names) > 1


def _escape_literal_quotes(lines: Iterator[str], header: TableRow) -> Iterator[str]:
    """Yield `lines`, escaping all quotes if the first block that has any shows them to be literal text."""
    for line in lines:
        if '"' in line:
            block = next(batch_documents(chain([line], lines)))
            quote = f'{ESCAPE}"' if _has_literal_quotes(block, header) else '"'
            yield from (row.replace('"', quote) for row in chain(block, lines))
        else:
            yield line


def _has_literal_quotes(lines: list[str], header: TableRow) -> bool:
    """Return whether `lines` are all complete rows, and contain a quote that does not delimit a cell."""
    separator = header.separator
    rows = [line.rstrip("\n").split(separator) for line in lines if line.strip()]
    if set(map(len, rows)) != {len(header.cells)}:
        return False
    # A quoted cell may span separators only if reading its lines as rows would break every numeric column.
    numeric_counts = [sum(map(str.isdecimal, column)) for column in zip(*rows, strict=True)]
    forbidden = "" if 0 < max(numeric_counts) < len(rows) else separator
    quoted_cell_regex = rf'(?<![^{separator}\n]) ?"(?:[^"{forbidden}]++|"")*+(?:"|\Z)(?![^{separator}\n])'
    return '"' in re.sub(quoted_cell_regex, "", "".join(lines))
