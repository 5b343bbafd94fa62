"""Render tokens as HTML boxes, in the order in which a browser shows the plain text. They need show.css."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import pairwise

from probes.views.bidi_levels import LevelRun, split_runs
from probes.views.escaping import escape_characters, escape_token, isolate_escapes
from probes.views.token_layout import Chunk, Token, build_chunk_from_pieces

DIRECTIONS = ("ltr", "rtl")  # Of an even and an odd level.


def describe_merge(token: Token) -> str:
    """Describe the step that created `token`."""
    return f"{'taken whole' if token.rank is None else f'rank {token.rank}'} → id {token.id}"


def render_plain_boxes(pieces: Sequence[bytes]) -> str:
    """Render a short text that is already split into `pieces`, without colors or ids."""
    return render_boxes([build_chunk_from_pieces(pieces)], is_plain=True) if any(pieces) else ""


def render_boxes(chunks: Sequence[Chunk], is_plain: bool = False) -> str:
    """Render `chunks` as a row per line, with a nested span for each bidi embedding level."""
    html_parts, closing_tags, level, line_level = [], "", 0, 0
    row_classes = "show-row" + " show-plain" * is_plain
    for chunk in chunks:
        line_levels, runs = dict(chunk.line_starts), list(render_runs(chunk, is_plain))
        chunk_classes = "show-chunk" + " show-split-chunk" * (len(runs) > 1)
        for run, tokens_html in runs:
            if run.start in line_levels:
                level = line_level = line_levels[run.start]
                html_parts.append(f'{closing_tags}<div class="{row_classes}" dir="{DIRECTIONS[level]}">')
            for nested_level in range(level + 1, run.level + 1):
                html_parts.append(f'<span class="show-embedding" dir="{DIRECTIONS[nested_level % 2]}">')
            html_parts.append("</span>" * (level - run.level))
            html_parts.append(f'<span class="{chunk_classes}">{tokens_html}</span>')
            level, closing_tags = run.level, "</span>" * (run.level - line_level) + "</div>"
    return "".join(html_parts) + closing_tags


def render_runs(chunk: Chunk, is_plain: bool) -> Iterator[tuple[LevelRun, str]]:
    """Render the boxes of each run. A token in two runs gets a box in each, as they may not be adjacent."""
    line_starts = dict(chunk.line_starts)  # A new line also ends a run.
    boundaries = sorted({0, *line_starts, *(run.end for run in split_runs(chunk.levels))})
    runs = [LevelRun(start, end, chunk.levels[start]) for start, end in pairwise(boundaries)]
    run_index_by_byte = [index for index, run in enumerate(runs) for _ in range(run.start, run.end)]
    boxes: list[list[str]] = [[] for _ in runs]
    for token in chunk.tokens:
        first_run = run_index_by_byte[token.start]
        last_run = run_index_by_byte[token.start + len(token.data) - 1]
        for index in range(first_run, last_run + 1):
            start, end, level = runs[index]
            token_bytes = token.data[max(start - token.start, 0) : end - token.start]
            classes = "show-token show-part" if first_run < last_run else "show-token"
            classes += " show-continuation" if first_run < index else ""
            attributes = f'class="{classes}"' if is_plain else format_attributes(token, classes)
            label = render_label(token_bytes, token.partial_characters, level)
            boxes[index].append(f"<span {attributes}>{label}</span>")
    return zip(runs, map("".join, boxes), strict=True)


def format_attributes(token: Token, classes: str) -> str:
    """Return the HTML attributes of `token`. show.js reads its step range from the data attributes."""
    title = f"id {token.id}, bytes {token.data.hex(' ').upper()}"
    attributes = f'class="{classes} show-c{token.color_index}" data-id="{token.id}" title="{title}"'
    if token.created_step:
        attributes += f' data-created="{token.created_step}" data-note="{describe_merge(token)}"'
    if token.merged_step:
        attributes += f' data-merged="{token.merged_step}" hidden'
    return attributes


@lru_cache(maxsize=4096)
def render_label(token_bytes: bytes, partial_characters: str, level: int) -> str:
    """Return the escaped HTML label of a token. All user text in the boxes passes through here."""
    opening_tag = '<bdi dir="rtl">' if level % 2 else "<bdi>"
    html = f"{opening_tag}{escape(isolate_escapes(escape_token(token_bytes), level))}</bdi>"
    is_fragment = token_bytes.decode(errors="ignore").encode() != token_bytes
    if is_fragment and partial_characters:
        html += f"<small>{escape(escape_characters(partial_characters))}</small>"
    return html
