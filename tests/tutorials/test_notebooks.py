import json
import sys

import nbformat
import pytest

from tutorials import notebooks
from tutorials.pages import CELL_PATTERN, PAGE_PATHS, extract_cells


@pytest.mark.parametrize("page_number", PAGE_PATHS)
def test_build_notebook_includes_each_cell_and_output_once(page_number):
    markdown = PAGE_PATHS[page_number].read_text("utf-8")
    notebook = nbformat.reads(json.dumps(notebooks.build_notebook(markdown)), 4)
    nbformat.validate(notebook)
    code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.source + "\n" for cell in code_cells] == extract_cells(markdown)
    expected_counts = [
        bool(cell["stdout"]) + bool(cell["figure"]) for cell in CELL_PATTERN.finditer(markdown)
    ]
    assert [len(cell.outputs) for cell in code_cells] == expected_counts
    markdown_text = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert "```text" not in markdown_text
    assert "](figures/" not in markdown_text


def test_main_does_not_overwrite_existing_notebook(tmp_path, monkeypatch):
    page_paths = {page_number: tmp_path / f"{page_number}.md" for page_number in range(2)}
    for page_path in page_paths.values():
        page_path.write_text("# Title\n")
    (tmp_path / "0.ipynb").write_text("edited")
    monkeypatch.setattr(notebooks, "PAGE_PATHS", page_paths)
    monkeypatch.setattr(sys, "argv", ["notebooks"])
    notebooks.main()
    assert (tmp_path / "0.ipynb").read_text() == "edited"
    assert nbformat.read(tmp_path / "1.ipynb", 4).cells[0].source == "# Title"
