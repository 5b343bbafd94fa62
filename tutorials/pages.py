"""Run a tutorial page, and compute its expected outputs and figures.

A cell is a `python` block. Its output is the `text` block directly below it. If its last expression is
a figure, the image link below it names the figure's file.
"""

import ast
import contextlib
import io
import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

TUTORIALS_DIRECTORY = Path(__file__).resolve().parent
PAGE_PATHS = {int(path.name[:2]): path for path in sorted(TUTORIALS_DIRECTORY.glob("[0-9][0-9]-*.md"))}
TORCH_MARKER = "# Needs torch"  # Without torch, a cell with this prefix is skipped and keeps its output.
CELL_PATTERN = re.compile(
    r"^```python\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<stdout>.*?)^```\n)?"
    r"(?P<image>\n!\[[^\]]*\]\((?P<figure>figures/[\w-]+\.svg)\)\n)?",
    re.MULTILINE | re.DOTALL,
)


class PageError(ValueError):
    """Raised if a cell fails, or if a cell has only one of a figure and an image link."""


class CellResult(NamedTuple):
    stdout: str
    svg: str | None


def extract_cells(markdown: str) -> list[str]:
    return [match["code"] for match in CELL_PATTERN.finditer(markdown)]


def run_cells(cells: list[str]) -> list[CellResult | None]:
    """Run the cells as a notebook would: in order, in a new process, from the tutorials' directory."""
    no_color_env = {"COLUMNS": "100", "NO_COLOR": "1", "TTY_COMPATIBLE": "0", "PYTHONUTF8": "1"}
    env = os.environ | no_color_env
    env.pop("FORCE_COLOR", None)
    process = subprocess.run(
        [sys.executable, "-m", "tutorials.pages"],
        input=json.dumps(cells),
        capture_output=True,
        encoding="utf-8",
        cwd=TUTORIALS_DIRECTORY,
        env=env,
    )
    if process.returncode:
        raise PageError(process.stderr)
    return [result_fields and CellResult(*result_fields) for result_fields in json.loads(process.stdout)]


def run_cell(code: str, cell_name: str, namespace: dict[str, Any]) -> CellResult | None:
    """Execute `code` in `namespace`. As in Jupyter, display the value of a final expression."""
    if code.startswith(TORCH_MARKER) and not find_spec("torch"):
        return None
    module = ast.parse(code, cell_name)
    last_statement, expression_value = module.body[-1], None
    with contextlib.redirect_stdout(io.StringIO()) as stdout:
        if isinstance(last_statement, ast.Expr):
            module.body.pop()
        exec(compile(module, cell_name, "exec"), namespace)
        if isinstance(last_statement, ast.Expr):
            expression = ast.Expression(last_statement.value)
            expression_value = eval(compile(expression, cell_name, "eval"), namespace)
        svg = expression_value._repr_svg_() if hasattr(expression_value, "_repr_svg_") else None
        if expression_value is not None and svg is None:
            print(repr(expression_value))
    lines = stdout.getvalue().strip("\n").split("\n")
    return CellResult("\n".join(line.rstrip(" ") for line in lines), svg)


def is_output_within_tolerance(actual: str, expected: str) -> bool:
    """Return True if `actual` equals `expected`, except that each integer may differ by at most 1."""
    integer_pattern = re.compile(r"[+-]?\d+")
    integer_pairs = zip(integer_pattern.findall(actual), integer_pattern.findall(expected), strict=False)
    has_same_words = integer_pattern.sub("#", actual).split() == integer_pattern.sub("#", expected).split()
    return has_same_words and all(
        abs(int(actual_integer) - int(expected_integer)) <= 1
        for actual_integer, expected_integer in integer_pairs
    )


def update_outputs(markdown: str, cell_results: list[CellResult | None]) -> tuple[str, dict[Path, str]]:
    """Return the page with `cell_results` as its outputs, and the content of each figure's file."""
    svg_by_path, result_iterator = {}, iter(cell_results)

    def rewrite_cell(cell_match: re.Match[str]) -> str:
        if (cell_result := next(result_iterator)) is None:
            return cell_match[0]
        stdout, svg = cell_result
        if (svg is None) != (cell_match["figure"] is None):
            raise PageError(f"A cell must have both a figure and an image link, or neither:\n{cell_match[0]}")
        if svg is not None:
            svg_by_path[TUTORIALS_DIRECTORY / cell_match["figure"]] = svg
        is_torch_cell = cell_match["code"].startswith(TORCH_MARKER)  # Model training varies between CPUs.
        if is_torch_cell and is_output_within_tolerance(stdout, cell_match["stdout"] or ""):
            return cell_match[0]
        output_block = f"\n```text\n{stdout}\n```\n" if stdout else ""
        return f"```python\n{cell_match['code']}```\n{output_block}{cell_match['image'] or ''}"

    return CELL_PATTERN.sub(rewrite_cell, markdown), svg_by_path


if __name__ == "__main__":
    page_namespace = {"__name__": "__main__"}
    numbered_cells = enumerate(json.load(sys.stdin), 1)
    page_results = [
        run_cell(code, f"<cell {cell_number}>", page_namespace) for cell_number, code in numbered_cells
    ]
    print(json.dumps(page_results))
