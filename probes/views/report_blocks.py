"""The blocks that make up a report. terminal.py and html.py render them and escape all text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from rich.cells import cell_len

from probes.views import escaping
from probes.views.escaping import BIDI_GUARD, TOKEN_SEPARATOR, escape_controls, format_token
from probes.views.token_layout import TokenLayout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Block = Heading | Paragraph | Table | TokenExample
type PageBlock = Block | Section | Figure
type Columns = list[tuple[str, Sequence[str | Cell]]]  # Each is a heading and its cells.

# Widths are in character cells.
COLUMN_GAP = 2
LABEL_WRAP_WIDTH = 18  # A longer label may wrap.
HEADING_WRAP_WIDTH = 26  # A longer word in a heading may wrap.
A4_WIDTH = 94


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "finding", "note", "command"] = "plain"


@dataclass(frozen=True)
class TokenExample:
    """A word under several tokenizers."""

    caption: str
    layout: TokenLayout


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Iterable[PageBlock]
    is_collapsed: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    style: str = "plain"  # Or "gain", "loss", "code", or "word", which keeps its own direction.
    pieces: Sequence[bytes] = ()  # A page draws these as boxes, instead of `text`.

    @classmethod
    def from_pieces(cls, pieces: Sequence[bytes]) -> Cell:
        labels = (label if BIDI_GUARD in label else f" {label} " for label in map(format_token, pieces))
        return cls(TOKEN_SEPARATOR.join(labels).strip(f" {BIDI_GUARD}"), pieces=pieces)


@dataclass(frozen=True)
class Table:
    """A titled table of a report. The renderers skip a table without rows."""

    title: str
    columns: Columns
    label_count: int = 1  # The number of leading columns that identify a row.
    note: str = ""
    is_last_column_text: bool = False  # Whether the last column holds text instead of numbers.
    definitions: Mapping[str, str] = field(default_factory=dict)
    continuation_caption: str = "The table above"  # Labels the columns that overflow into another table.

    @property
    def row_count(self) -> int:
        return len(self.columns[0][1])

    def select_definitions(self) -> dict[str, str]:
        """Return the definitions of the headings and row labels that the table has."""
        names = [heading for heading, _ in self.columns] + [str(cell).strip() for cell in self.columns[0][1]]
        return {name: text for name, text in self.definitions.items() if name in names}

    def split_columns(self, max_width: int = A4_WIDTH) -> list[list[Column]]:
        """Group the columns into tables that fit `max_width`. Each group starts with the label columns."""
        columns = [Column(self, index) for index in range(len(self.columns))]
        groups = [columns[: self.label_count + 1]]
        for column in columns[self.label_count + 1 :]:
            used_width = sum(previous_column.min_width + COLUMN_GAP for previous_column in groups[-1])
            if used_width + column.min_width > max_width:
                groups.append(columns[: self.label_count])
            groups[-1].append(column)
        return groups


def transpose_rows(headings: Sequence[str], rows: Sequence[Sequence[str | Cell]]) -> Columns:
    return [(heading, [row[index] for row in rows]) for index, heading in enumerate(headings)]


class Column:
    """A column's escaped cells and its `min_width`, the narrowest width at which no number wraps."""

    def __init__(self, table: Table, index: int) -> None:
        heading, values = table.columns[index]
        cells = [Cell(value) if isinstance(value, str) else value for value in values]
        self.cells = [replace(cell, text=escape_controls(cell.text)) for cell in cells]
        self.heading = escape_controls(heading)
        self.is_label = index < table.label_count
        for row_index in range(1, len(cells)):
            if index == 0 and cells[row_index] == cells[row_index - 1]:
                self.cells[row_index] = replace(self.cells[row_index], style="repeat")  # Shown only in print.
        if self.is_label:  # A label after the first may be a number, such as a vocabulary size.
            self.is_text = index == 0 or not any(cell.text.replace(",", "").isdecimal() for cell in cells)
        else:
            self.is_text = table.is_last_column_text and index == len(table.columns) - 1
        cell_width = max(cell_len(escaping.isolate_for_terminal(cell.text)) for cell in self.cells)
        word_width = max(map(cell_len, self.heading.split()), default=0)
        self.min_width = max(min(word_width, HEADING_WRAP_WIDTH), cell_width)
        if self.is_text:
            self.min_width = min(max(cell_len(self.heading), cell_width), LABEL_WRAP_WIDTH)
        self.has_long_words = max(word_width, cell_width) > self.min_width
