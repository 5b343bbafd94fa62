"""Measure the playground in Chromium, from an edit to the frame that shows its result."""

import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

import bpe
from benchmarks.harness import BPELAB_EXECUTABLE, ROUND_COUNT, print_duration_row, print_heading
from benchmarks.inputs import MAIN_CORPORA, MB, read_lines, write_temp_file

TYPED_TEXT = " the quick brown fox jumps"
IDLE_SELECTOR = 'main[aria-busy="false"]'
START_TIMER_SCRIPT = """(selector) => {
    window.seconds = new Promise((resolve) => {
        addEventListener("beforeinput", ({ timeStamp }) => {
            const stopTimer = () => resolve((performance.now() - timeStamp) / 1000);
            const observer = new MutationObserver(() => {
                observer.disconnect();
                requestAnimationFrame(() => setTimeout(stopTimer));  // After the frame is drawn.
            });
            observer.observe(document.querySelector(selector), { childList: true });
        }, { once: true });
        setTimeout(resolve, 120000, null);
    });
}"""


@contextmanager
def open_playground(browser: Browser, *corpus_paths: Path) -> Iterator[Page]:
    command = [BPELAB_EXECUTABLE, "play", "--port=0", *corpus_paths]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server_process:
        try:
            if not (url_match := re.search(r"http\S+", server_process.stdout.readline())):
                sys.exit("`bpelab play` did not start.")
            with browser.new_page() as page:
                page.goto(url_match.group())
                page.wait_for_selector(IDLE_SELECTOR)
                yield page
        finally:
            server_process.terminate()


def measure_edit_latency(page: Page, text: str, selector: str) -> float:
    """Insert `text` at the cursor, and return the seconds until the element at `selector` is updated."""
    page.evaluate(START_TIMER_SCRIPT, selector)
    page.keyboard.insert_text(text)
    seconds = page.evaluate("window.seconds")
    page.wait_for_selector(IDLE_SELECTOR)
    if seconds is None or page.locator(".error:visible").count():
        sys.exit(f"The page did not render {text!r}: {page.locator('.error:visible').all_inner_texts()}")
    return seconds


def measure_keystroke_latency(page: Page) -> float:
    page.press("#text", "End")
    return statistics.median(measure_edit_latency(page, character, "#B .tokens") for character in TYPED_TEXT)


def measure_pattern_edit_latency(page: Page, has_dfa: bool) -> float:
    """Return the median seconds from entering an uncached variation of cl100k to the updated table."""
    latencies = []
    for digit_count in range(4, 4 + ROUND_COUNT):
        pattern = bpe.PATTERNS["cl100k"].replace("{1,3}", f"{{1,{digit_count}}}")
        pattern = pattern if has_dfa else rf"(?<=\d)%|{pattern}"
        assert bool(bpe.automaton_of(pattern)) == has_dfa
        page.locator("#B .regex").select_text()
        latencies.append(measure_edit_latency(page, pattern, "#summary"))
    return statistics.median(latencies)


def run_benchmarks() -> None:
    if not (chromium_path := shutil.which("chromium")):
        sys.exit("The playground's benchmark needs chromium.")
    corpus_paths = [
        write_temp_file(f"{name}.txt", read_lines((name,), end_byte=10 * MB // len(MAIN_CORPORA)))
        for name in MAIN_CORPORA
    ]
    print_heading("The playground", "Workload", "Time", "Target")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path)
        for label, corpora, target_seconds in [("the sample", [], 0.5), ("10 MB", corpus_paths, 2)]:
            with open_playground(browser, *corpora) as page:
                print_duration_row(f"Keystroke latency, {label}", measure_keystroke_latency(page), 0.1)
                for has_dfa, matcher in ((True, "DFA"), (False, "backtracking")):
                    seconds = measure_pattern_edit_latency(page, has_dfa)
                    print_duration_row(f"Pattern edit latency ({matcher}), {label}", seconds, target_seconds)
