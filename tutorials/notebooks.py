"""Write a Jupyter notebook beside each page. An existing notebook is never replaced."""

import argparse
import json
import re
from typing import Any

from tutorials.pages import CELL_PATTERN, PAGE_PATHS, TUTORIALS_DIRECTORY

KERNEL_SPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def build_code_cell(cell_match: re.Match[str]) -> dict[str, Any]:
    """Return a code cell whose stored outputs are the page's text block and figure."""
    outputs: list[dict[str, Any]] = []
    if cell_match["stdout"]:
        outputs.append({"output_type": "stream", "name": "stdout", "text": cell_match["stdout"]})
    if cell_match["figure"]:
        svg = (TUTORIALS_DIRECTORY / cell_match["figure"]).read_text("utf-8")
        outputs.append({"output_type": "display_data", "data": {"image/svg+xml": svg}, "metadata": {}})
    source = cell_match["code"].strip()
    return {"cell_type": "code", "source": source, "execution_count": None, "outputs": outputs}


def build_markdown_cell(markdown: str) -> dict[str, Any]:
    """Return a Markdown cell, with links to other pages changed from .md to .ipynb."""
    source = re.sub(r"(\]\(\d\d-[\w-]+)\.md", r"\1.ipynb", markdown.strip())
    return {"cell_type": "markdown", "source": source}


def build_notebook(markdown: str) -> dict[str, Any]:
    cells, start_offset = [], 0
    for cell_match in CELL_PATTERN.finditer(markdown):
        cells.append(build_markdown_cell(markdown[start_offset : cell_match.start()]))
        cells.append(build_code_cell(cell_match))
        start_offset = cell_match.end()
    cells.append(build_markdown_cell(markdown[start_offset:]))
    cells = [cell | {"id": str(index), "metadata": {}} for index, cell in enumerate(cells) if cell["source"]]
    return {"cells": cells, "metadata": {"kernelspec": KERNEL_SPEC}, "nbformat": 4, "nbformat_minor": 5}


def main() -> None:
    argparse.ArgumentParser(prog="python -m tutorials.notebooks", description=__doc__).parse_args()
    for page_path in PAGE_PATHS.values():
        notebook_path = page_path.with_suffix(".ipynb")
        if notebook_path.exists():
            print(f"Skipped {notebook_path.name}, which already exists. Delete the file to regenerate it.")
        else:
            notebook = build_notebook(page_path.read_text("utf-8"))
            notebook_path.write_text(json.dumps(notebook, indent=1), "utf-8")
            print(f"Wrote {notebook_path.name}")


if __name__ == "__main__":
    main()
