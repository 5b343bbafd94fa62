"""The pages show the actual output of their code, and their prose agrees with the code and output."""

import ast
import re
import subprocess
import tarfile
from functools import cache

import jupytext
import pytest
import tiktoken

import bpe
import probes
from tests.support import ROOT, skip_or_fail
from tests.tutorials.page_claims import CLAIMS_BY_PAGE
from tutorials.grading.rubric import EXERCISES, PAGE_NUMBERS
from tutorials.pages import (
    CELL_PATTERN,
    PAGE_PATHS,
    TORCH_MARKER,
    TUTORIALS_DIRECTORY,
    CellResult,
    PageError,
    extract_cells,
    run_cells,
    update_outputs,
)

PAGE_TEXTS = {page_number: path.read_text("utf-8") for page_number, path in PAGE_PATHS.items()}
parametrize_pages = pytest.mark.parametrize("page_number", PAGE_TEXTS)
NUMBER_PATTERN = re.compile(r"(?<![\w.])\d+(?:[,.]\d+)*")
# Code, link targets, names such as GPT-2, years of papers, and the numbering of pages, rounds and lists.
NON_QUANTITY_PATTERN = re.compile(
    r"```.*?```|`[^`]*`|\]\([^)]*\)|[A-Z]+-\d\w*|(?:Llama|Qwen)\s\d(?:\.\d)?|[\s(]20\d\d\)"
    r"|(?i:page|round|exercise)s?\s\d+(?:\sand\s\d+)?|^(?:# |Next: \[)?\d+\. ",
    re.DOTALL | re.MULTILINE,
)
EXEMPT_NUMBERS = {
    3: {"100"},  # See test_minimal_module_has_under_100_lines.
    7: {"128", "19", "5"},  # See test_page_7_claims_match_ntrex_chunk_counts.
    11: {"4.43"},  # From the abstract of Regmi et al. (2026).
}
CITATION_PATTERN = re.compile(r"([A-Z][a-z]+)(?: et al\.| and [A-Z][a-z]+)?,? \(?(20\d\d)\)")
HUB_MODEL_PATTERN = re.compile(r'bpe\.load\("([\w-]+/[\w-]+)"')


@cache
def run_page(page_number):
    return run_cells(extract_cells(PAGE_TEXTS[page_number]) + list(CLAIMS_BY_PAGE[page_number].values()))


@pytest.fixture
def cell_results(page_number, download_hub_file, request):
    if 'bpe.load("cl100k_base")' in PAGE_TEXTS[page_number]:
        request.getfixturevalue("tiktoken_cache")
    for repo_id in HUB_MODEL_PATTERN.findall(PAGE_TEXTS[page_number]):
        download_hub_file(repo_id)
    return run_page(page_number)


def skip_if_torch_missing(cell_results):
    """Call `skip_or_fail` if `cell_results` contains None, which marks a cell skipped for lack of torch."""
    if None in cell_results:
        skip_or_fail('the last cell of this page needs torch: pip install --editable ".[model]"')


def read_document(filename):
    return (TUTORIALS_DIRECTORY / filename).read_text("utf-8")


def test_every_exercise_is_linked_from_page():
    assert list(PAGE_TEXTS) == [0, *PAGE_NUMBERS] == list(range(12))
    for exercise in EXERCISES:
        assert f"python -m tutorials.check {exercise.page_number}\n" in PAGE_TEXTS[exercise.page_number]
        assert f"(exercises/{exercise.filename})" in PAGE_TEXTS[exercise.page_number]


@parametrize_pages
def test_page_outputs_and_figures_match_cell_results(page_number, cell_results):
    markdown, svg_by_path = update_outputs(PAGE_TEXTS[page_number], cell_results)
    assert markdown == PAGE_TEXTS[page_number], "run `make tutorials`"
    assert svg_by_path == {
        path: path.read_text("utf-8") for path in TUTORIALS_DIRECTORY.glob(f"figures/{page_number:02}-*")
    }
    skip_if_torch_missing(cell_results)


@parametrize_pages
def test_claims_occur_in_page_and_evaluate_to_true(page_number, cell_results):
    prose = " ".join(PAGE_TEXTS[page_number].split())
    claim_results = cell_results[len(extract_cells(PAGE_TEXTS[page_number])) :]
    for claim, cell_result in zip(CLAIMS_BY_PAGE[page_number], claim_results, strict=True):
        assert claim in prose
        assert cell_result is None or cell_result.stdout == "True", claim
    skip_if_torch_missing(cell_results)


def test_only_torch_cell_is_skipped_without_torch():
    cells = extract_cells(PAGE_TEXTS[11])
    cell_results = run_cells(["import sys; sys.modules['torch'] = None", *cells])[1:]
    assert [cell_result is None for cell_result in cell_results] == [False] * (len(cells) - 1) + [True]
    assert update_outputs(PAGE_TEXTS[11], cell_results)[0] == PAGE_TEXTS[11]


def has_marks_in_words(pattern):
    return bpe.split("किताब", pattern) == ["किताब"]


def test_page_7_claims_match_openai_and_qwen_patterns():
    from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX as QWEN_2
    from transformers.models.qwen3_5.tokenization_qwen3_5 import PRETOKENIZE_REGEX as QWEN_3_5

    assert list(map(tiktoken.encoding_name_for_model, ["gpt-4", "gpt-4o"])) == ["cl100k_base", "o200k_base"]
    assert list(map(has_marks_in_words, ["cl100k", "o200k", QWEN_2, QWEN_3_5])) == [False, True, False, True]
    assert QWEN_3_5.replace(r"[\p{L}\p{M}]+", r"\p{L}+").replace(r"\p{M}", "") == QWEN_2


def test_page_7_claims_match_ntrex_chunk_counts(shared_data):
    with tarfile.open(shared_data / "ntrex-128.tar.xz") as archive:
        texts = {
            member.name: archive.extractfile(member).read().decode("utf-8-sig").split("\r\n")
            for member in archive
            if member.name.endswith(".txt")
        }
    lower_bounds = probes.check("cl100k", "cl100k+marks", texts=texts).lower_bounds
    scripts = [row.script for row in lower_bounds if row.other_chunk_count < 0.95 * row.chunk_count]
    assert (len(lower_bounds), len(scripts)) == (128, 19)
    assert sum(script not in ("Latin", "Arabic", "Thaana") for script in scripts) > len(scripts) / 2


def test_page_7_claims_match_llama_patterns():
    if not (python_path := ROOT / ".venv-peers" / "bin" / "python").exists():
        skip_or_fail("needs llama_models in .venv-peers: run `make peers`")
    code = (
        "from llama_models.llama3.tokenizer import Tokenizer as Llama3; print(Llama3.pat_str)\n"
        "from llama_models.llama4.tokenizer import Tokenizer as Llama4; print(Llama4.O200K_PATTERN)"
    )
    stdout = subprocess.check_output([python_path, "-c", code], text=True)
    llama_3_pattern, llama_4_pattern = stdout.splitlines()
    assert not has_marks_in_words(llama_3_pattern)
    assert llama_4_pattern == bpe.PATTERNS["o200k"]


@parametrize_pages
def test_every_number_in_prose_occurs_in_cell_or_claim(page_number):
    markdown = PAGE_TEXTS[page_number]
    cell_texts = [f"{cell['code']} {cell['stdout']}" for cell in CELL_PATTERN.finditer(markdown)]
    prose_numbers = set(NUMBER_PATTERN.findall(NON_QUANTITY_PATTERN.sub(" ", markdown)))
    verified_numbers = set(NUMBER_PATTERN.findall(" ".join([*cell_texts, *CLAIMS_BY_PAGE[page_number]])))
    assert prose_numbers - verified_numbers <= EXEMPT_NUMBERS.get(page_number, set())


def test_update_outputs_replaces_stale_plain_and_rich_outputs():
    page = (
        "```python\nprint(6 * 7)\n```\n\n```text\n42\n```\n\n"
        "```python\nimport rich\nrich.print('[bold]total[/]', 8 * 9)\n```\n\n```text\ntotal 72\n```\n\n"
        "```python\n9 * 11\n```\n\n```text\n99\n```\n"
    )
    cell_results = run_cells(extract_cells(page))
    assert update_outputs(page, cell_results)[0] == page
    stale_outputs = {"42": "43", "total 72": "total 27", "99": "9", "\n```text\n42\n```\n": ""}
    for current_output, stale_output in stale_outputs.items():
        stale_page = page.replace(current_output, stale_output)
        assert update_outputs(stale_page, cell_results)[0] == page != stale_page


def test_update_outputs_ignores_difference_of_1_only_in_torch_cells():
    def is_page_unchanged(first_line, stdout):
        page = f"```python\n{first_line}\n```\n\n```text\nhi -7%\n```\n"
        return update_outputs(page, [CellResult(stdout, None)])[0] == page

    assert is_page_unchanged(TORCH_MARKER, "hi -6%")
    assert not any(is_page_unchanged(TORCH_MARKER, stdout) for stdout in ["hi -5%", "hi +7%", "en -7%", "hi"])
    assert not is_page_unchanged("pass", "hi -6%")


def test_failing_cell_or_image_link_without_figure_raises_page_error():
    with pytest.raises(PageError, match="ZeroDivisionError"):
        run_cells(["1 / 0"])
    page = "```python\npass\n```\n\n![A picture](figures/x.svg)\n"
    with pytest.raises(PageError, match="image link"):
        update_outputs(page, run_cells(extract_cells(page)))


@parametrize_pages
def test_every_output_and_figure_belongs_to_cell(page_number):
    assert not re.search(r"```text|\]\(figures/", CELL_PATTERN.sub("", PAGE_TEXTS[page_number]))


@parametrize_pages
def test_jupytext_finds_same_cells(page_number):
    notebook = jupytext.read(PAGE_PATHS[page_number])
    cell_sources = [cell.source + "\n" for cell in notebook.cells if cell.cell_type == "code"]
    assert cell_sources == extract_cells(PAGE_TEXTS[page_number])


@pytest.mark.parametrize("page_path", sorted(TUTORIALS_DIRECTORY.glob("*.md")), ids=lambda path: path.name)
def test_link_targets_and_linked_definitions_exist(page_path):
    prose = re.sub(r"```.*?```", "", page_path.read_text("utf-8"), flags=re.DOTALL)
    for link_target in re.findall(r"\]\((?!https:)([^)#]+)", prose):
        assert (TUTORIALS_DIRECTORY / link_target).exists(), link_target
    for definition_name, link_target in re.findall(r"\[`(\w+)`\]\(([^)]+\.py)\)", prose):
        module = ast.parse((TUTORIALS_DIRECTORY / link_target).read_bytes())
        assert definition_name in {getattr(node, "name", None) for node in module.body}


def test_pages_do_not_define_exercise_functions():
    for exercise in EXERCISES:
        for task in exercise.tasks:
            assert f"def {task.function_name}(" not in PAGE_TEXTS[exercise.page_number]


def test_minimal_module_has_under_100_lines():
    assert len((ROOT / "bpe" / "minimal.py").read_text("utf-8").splitlines()) < 100


def test_glossary_terms_occur_on_listed_page():
    glossary_rows = re.findall(r"^\| ([^|(]+).* \| (\d+) \|$", read_document("glossary.md"), re.MULTILINE)
    assert len(glossary_rows) > 40
    for term, page_number in glossary_rows:
        assert term.strip(" `").lower() in " ".join(PAGE_TEXTS[int(page_number)].lower().split()), term


def test_reading_list_has_every_citation():
    reading_list = read_document("reading-list.md")
    citations = CITATION_PATTERN.findall(" ".join(" ".join(PAGE_TEXTS.values()).split()))
    assert len(citations) >= 8
    for author, year in citations:
        assert re.search(rf"^\| {author}[^|(]*\({year}\)", reading_list, re.MULTILINE), author


@parametrize_pages
def test_page_has_written_question_and_sample_answer(page_number):
    assert "\n## Written question\n" in PAGE_TEXTS[page_number]
    assert f"\n**Page {page_number}.** " in read_document("instructors.md")


@pytest.mark.parametrize("filename", ["README.md", "instructors.md"])
def test_documented_points_match_rubric(filename):
    table_rows = re.findall(r"^\| \[?[1-9]\d?\. .*", read_document(filename), re.MULTILINE)
    expected_points = [exercise.max_points for exercise in EXERCISES if not exercise.is_extra]
    assert [int(table_row.split("|")[4]) for table_row in table_rows] == expected_points
