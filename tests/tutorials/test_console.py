import os
import subprocess
import sys

import pytest

from tests.support import ROOT
from tutorials.pages import CELL_PATTERN, PAGE_PATHS, extract_cells


def test_page_1_runs_as_script_with_cp1252_stdout(tmp_path):
    markdown = PAGE_PATHS[1].read_text("utf-8")
    (tmp_path / "page.py").write_text("".join(extract_cells(markdown)), "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    stdout = subprocess.check_output([sys.executable, tmp_path / "page.py"], env=env, encoding="utf-8")
    assert stdout == "".join(cell["stdout"] or "" for cell in CELL_PATTERN.finditer(markdown))


@pytest.mark.parametrize("page_number", PAGE_PATHS)
def test_page_switches_to_utf8_before_non_ascii_output(page_number):
    for cell in CELL_PATTERN.finditer(PAGE_PATHS[page_number].read_text("utf-8")):
        if "use_utf8_output()" in cell["code"]:
            break
        assert (cell["stdout"] or "").isascii()
