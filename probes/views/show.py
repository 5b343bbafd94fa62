"""Render a TokenLayout for a terminal or as HTML."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import regex
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from probes.views import escaping
from probes.views.escaping import BIDI_GUARD, TOKEN_SEPARATOR, isolate_for_terminal, measure_cell_width
from probes.views.formatting import format_count
from probes.views.html import render_template
from probes.views.token_boxes import describe_merge
from probes.views.token_layout import BACKGROUNDS, Chunk, Token, TokenLayout

TOKEN_STYLES = [Style(color="#000000", bgcolor=background) for background in BACKGROUNDS]
DIM_STYLE = Style(dim=True)
get_segment = lru_cache(maxsize=1 << 16)(Segment)  # Sharing equal segments reduces garbage collection.


@lru_cache(maxsize=4096)
def wrap_token_label(token_bytes: bytes, partial_characters: str, max_width: int) -> list[tuple[str, int]]:
    """Split a token's label into pieces of at most `max_width` cells. Return each with its width."""
    label = escaping.escape_token(token_bytes)
    if partial_characters:
        separator = BIDI_GUARD if escaping.RTL_CHARACTER.search(label) else ""
        label += f"{separator}({escaping.escape_characters(partial_characters)})"
    pieces = [""]
    for grapheme in regex.findall(r"(?s).\p{M}{0,4}", label):
        if pieces[-1] and measure_cell_width(isolate_for_terminal(pieces[-1] + grapheme)) > max_width:
            pieces.append("")
        pieces[-1] += grapheme
    return [(piece, measure_cell_width(piece)) for piece in map(isolate_for_terminal, pieces)]


@dataclass
class TokenLine:
    """Chunks of tokens, wrapped between tokens, with carets under those that the next step merges."""

    chunks: Sequence[Chunk]
    step: int = 0
    margin: str = ""
    next_token: Token | None = None

    def render_tokens(self, use_color: bool, max_width: int) -> Iterator[tuple[list[Segment], str]]:
        """Yield the segments of each token, and a string of equal width for the caret line."""
        for tokens in (chunk.get_tokens_at(self.step) for chunk in self.chunks):
            for token in tokens:
                partial_characters = token.partial_characters
                if self.next_token and token.data[0] & 0xC0 == 0x80:
                    # Steps start from single bytes. Name each character only at its first byte.
                    partial_characters = partial_characters[1:]
                caret = "^" if self.next_token and token.merged_step == self.next_token.created_step else " "
                pieces = wrap_token_label(token.data, partial_characters, max_width)
                for piece_number, (label, width) in enumerate(pieces, 1):
                    ends_chunk = token is tokens[-1] and piece_number == len(pieces)
                    is_isolated = label.startswith(BIDI_GUARD)
                    carets = f" {caret * (width - 2)} " if is_isolated else caret * width
                    if use_color:
                        padding, suffix = " " * (not is_isolated), "  " * ends_chunk
                        box = get_segment(padding + label + padding, TOKEN_STYLES[token.color_index])
                        yield [box, get_segment(suffix)], padding + carets + padding + suffix
                    else:
                        left_bar = get_segment(TOKEN_SEPARATOR if piece_number == 1 else "…", DIM_STYLE)
                        right_bar = get_segment(f"{TOKEN_SEPARATOR} " * ends_chunk, DIM_STYLE)
                        yield [left_bar, get_segment(label), right_bar], " " + carets + "  " * ends_chunk

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Sixteen colors cannot distinguish the backgrounds, so such a terminal gets bars, as a pipe does.
        use_color = console.color_system in ("256", "truecolor") and not console.no_color
        indent = " " * measure_cell_width(self.margin)
        lines, caret_lines = [[Segment(self.margin, DIM_STYLE)]], [indent]
        for segments, token_carets in self.render_tokens(use_color, options.max_width - len(indent) - 4):
            if caret_lines[-1] != indent and len(caret_lines[-1]) + len(token_carets) > options.max_width:
                lines.append([Segment(indent)])
                caret_lines.append(indent)
            lines[-1] += segments
            caret_lines[-1] += token_carets
        carets = {index: line.rstrip() for index, line in enumerate(caret_lines) if "^" in line}
        if self.next_token:
            last_index, note = max(carets), f"  {describe_merge(self.next_token)}"
            is_too_wide = len(carets[last_index] + note) > options.max_width
            carets[last_index] += f"\n{indent}{note}" if is_too_wide else note
        for index, line in enumerate(lines):
            yield from (*line, Segment.line())
            if index in carets:
                yield Text(carets[index])
            elif use_color and line is not lines[-1]:
                yield Segment.line()  # Separates tokens of equal color on adjacent lines.


def render_steps(chunk: Chunk) -> Iterator[RenderableType]:
    """Yield the row before each merge, numbered as on the slider, and then the final row."""
    merged_tokens = chunk.merged_tokens
    yield Text.assemble("\nMerges in ", (escaping.format_token(chunk.text.encode()), "bold"))
    for token in merged_tokens:
        yield TokenLine([chunk], token.created_step - 1, f"{token.created_step:>3} ", token)
    final_tokens = chunk.get_tokens_at(merged_tokens[-1].created_step)
    yield TokenLine([chunk], merged_tokens[-1].created_step, "  = ")
    id_label = f"id{'s' * (len(final_tokens) > 1)} " + " ".join(str(token.id) for token in final_tokens)
    yield Padding.indent(Text(id_label), 5)


def render_terminal(layout: TokenLayout) -> RenderableType:
    renderables: list[RenderableType] = []
    for panel in layout.panels:
        counts = f"{format_count(len(panel.tokens), 'token')}, {format_count(len(panel.chunks), 'chunk')}"
        heading = Text(escaping.isolate_line(f"{panel.name}: {counts}"), "bold")
        renderables += [Text(), heading, TokenLine(panel.chunks, panel.step_count)]
        renderables += chain(*(render_steps(chunk) for chunk in panel.chunks if chunk.merged_tokens))
    return Group(*renderables[1:])


def render_html(layout: TokenLayout, include_assets: bool = True) -> str:
    """Render `layout`. Without `include_assets`, the page must include show-key.html, .css and .js."""
    return render_template("show.html", panels=layout.panels, include_assets=include_assets)
