"""The manual's examples run, and its links resolve."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import ROOT, skip_or_fail

PAGE_PATHS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Commands that install, serve a page, or need the reader's own files.
SKIPPED_COMMANDS = re.compile(
    r"^(make|python3|pip|pytest|bpelab play)\b.*\n|^.*\ben\.txt hi\.txt.*\n", re.MULTILINE
)


def extract_code_blocks(page_path, language):
    code_blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", page_path.read_text("utf-8"))
    return "".join(code_blocks).replace("\\\n", "")


def run_examples(page_path, working_directory, request, extra_code=""):
    """Run the shell blocks of `page_path`, then its Python blocks, and return the Python code's stdout."""
    shell_script = SKIPPED_COMMANDS.sub("", extract_code_blocks(page_path, "sh"))
    python_code = extract_code_blocks(page_path, "python") + extra_code
    example_text, env = shell_script + python_code, {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    if "_base" in example_text:
        request.getfixturevalue("tiktoken_cache")
    if re.search("ntrex:|flores", example_text):
        env["BPELAB_DATA"] = str(data_directory := request.getfixturevalue("shared_data"))
        (working_directory / "flores200_dataset").mkdir()
        for split_name in ("dev", "devtest"):
            (working_directory / "flores200_dataset" / split_name).symlink_to(data_directory / "flores")
    for repo_id in re.findall(r"(?:openai-community|FacebookAI|HuggingFaceTB)/[\w-]+", example_text):
        request.getfixturevalue("download_hub_file")(repo_id)
    if re.search("AutoModel|--model", example_text) and not find_spec("torch"):
        skip_or_fail("requires torch")
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    (working_directory / "example.py").write_text(python_code, "utf-8")
    for command in (["bash", "-euo", "pipefail", "-c", shell_script], [sys.executable, "example.py"]):
        process = subprocess.run(
            command, cwd=working_directory, env=os.environ | env, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize(
    "page_path", [path for path in PAGE_PATHS if path.stem != "training"], ids=lambda path: path.name
)
def test_documentation_examples_exit_0(page_path, tmp_path, request):
    run_examples(page_path, tmp_path, request)


def test_recipe_table_matches_example_output(tmp_path, request):
    page_path = ROOT / "docs" / "training.md"
    print_rows_code = (
        "for name in variants:\n"
        "    print(name, *(f'{row.tokens:,}' for row in result.rows if row.pattern == name), sep=' | ')"
    )
    output_lines = run_examples(page_path, tmp_path, request, print_rows_code).splitlines()
    assert [f"| {line} |" in page_path.read_text("utf-8") for line in output_lines] == [True] * 5


@pytest.mark.parametrize("page_path", PAGE_PATHS, ids=lambda path: path.name)
def test_documentation_links_resolve(page_path):
    text_without_code = re.sub(r"```.*?```|`[^`\n]*`", "", page_path.read_text("utf-8"), flags=re.DOTALL)
    for link_target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_without_code):
        path = Path(page_path.parent, link_target or page_path.name)
        assert path.exists(), link_target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in anchors
