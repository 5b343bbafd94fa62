"""Render a report's blocks for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from probes.views.escaping import isolate_for_terminal, isolate_line, measure_cell_width
from probes.views.formatting import format_count
from probes.views.report_blocks import (
    COLUMN_GAP,
    Block,
    Cell,
    Column,
    Heading,
    Paragraph,
    Table,
    TokenExample,
)
from probes.views.show import TokenLine

STYLES = {"gain": "bold cyan", "loss": "bold red", "note": "dim", "heading": "bold"}


@dataclass
class TerminalReport:
    blocks: Sequence[Block]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        blocks = [block for block in self.blocks if not isinstance(block, Table) or block.row_count]
        for previous_block, block in pairwise([None, *blocks]):
            match previous_block, block:  # A blank line starts each group of blocks.
                case (None, _) | (_, Paragraph(style="note")) | (TokenExample(), TokenExample()):
                    pass
                case (_, Heading() | Table() | TokenExample()) | (Table(), _):
                    yield Text()
            match block:
                case Heading(text):
                    yield render_line(text, "heading")
                case Paragraph(text, style):
                    yield render_line(text, style)
                case Table():
                    yield from render_table(block, console, options)
                case TokenExample():
                    yield from render_tokens(block)


def render_line(text: str, style: str = "plain") -> Text:
    return Text(isolate_line(text), STYLES.get(style, ""))


def render_table(table: Table, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
    if table.title:
        yield render_line(table.title, "heading")
    for index, columns in enumerate(table.split_columns(options.max_width)):
        if index:
            yield from (Text(), render_line(f"{table.continuation_caption}, continued", "note"))
        grid = build_grid(columns)
        if console.measure(grid, options=options.update_width(10_000)).maximum > options.max_width:
            # rich narrows only the columns that have no width, and a number must not wrap.
            for column, grid_column in zip(columns, grid.columns, strict=True):
                grid_column.width = None if column.is_text else column.min_width
        yield grid
    if table.note:
        yield render_line(table.note, "note")
    yield from (render_line(f"{name}: {text}", "note") for name, text in table.select_definitions().items())


def build_grid(columns: list[Column]) -> RichTable:
    grid = RichTable(box=box.SIMPLE_HEAD, padding=(0, COLUMN_GAP - 1, 0, 0), pad_edge=False, show_edge=False)
    for column in columns:
        heading = render_cell(Cell(column.heading))
        grid.add_column(heading, justify="left" if column.is_text else "right", overflow="fold")
    for cells in zip(*(column.cells for column in columns), strict=True):
        grid.add_row(*map(render_cell, cells))
    return grid


def render_cell(cell: Cell) -> Text:
    return Text("" if cell.style == "repeat" else isolate_for_terminal(cell.text), STYLES.get(cell.style, ""))


def render_tokens(block: TokenExample) -> Iterator[RenderableType]:
    yield render_line(block.caption)
    names = [isolate_line(panel.name) for panel in block.layout.panels]
    for name, panel in zip(names, block.layout.panels, strict=True):
        padding = " " * (max(map(measure_cell_width, names)) - measure_cell_width(name))
        yield TokenLine(panel.chunks, 0, f"  {name}{padding} {format_count(len(panel.tokens), 'token'):>9}  ")
