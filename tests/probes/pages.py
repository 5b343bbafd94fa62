"""Inspect a rendered page: its visual order, its layout errors and its printed form."""

import shutil
import subprocess

from tests.support import skip_or_fail

# Returns an element's characters in visual order, applying bracket mirroring in right-to-left tokens.
VISUAL_ORDER_SCRIPT = r"""(element) => {
    const positions = [];
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    for (let text; (text = walker.nextNode()); ) {
        const isMirrored = text.parentElement.closest(".show-token") && text.parentElement.dir === "rtl";
        [...text.data].forEach((character, index) => {
            const range = new Range();
            range.setStart(text, index);
            range.setEnd(text, index + 1);
            const { x, width } = [...range.getClientRects()].find((box) => box.width) ?? {};
            const mirroredCharacter = isMirrored && ")(][><"["()[]<>".indexOf(character)];
            if (!width || /[\s·◌\p{M}\p{Cf}]/u.test(character)) return;
            positions.push([x + width / 2, mirroredCharacter || character]);
        });
    }
    return positions.sort((a, b) => a[0] - b[0]).map((position) => position[1]).join("");
}"""

LAYOUT_CHECK_SCRIPT = """() => {
    const errors = [];
    const addError = (error, element) => errors.push(`${error}: ${element.textContent.trim().slice(0, 50)}`);
    if (document.documentElement.scrollWidth > innerWidth) errors.push("the page scrolls horizontally");
    for (const box of document.querySelectorAll(".scroll, #chart, #summary"))
        if (box.scrollWidth > box.clientWidth + 1) addError("clipped", box);
    for (const row of document.querySelectorAll("tr"))
        if (row.offsetHeight > 400) addError("too tall", row);
    for (const name of document.querySelectorAll(":is(td, th):not(.long) > bdi"))
        if (/^\\w{1,20}$/.test(name.textContent) && name.getClientRects().length > 1)
            addError("wrapped", name);
    for (const chart of document.querySelectorAll("svg.chart")) {
        const frame = chart.getBoundingClientRect();
        const texts = [...chart.querySelectorAll("text")].map((text) => [text, text.getBoundingClientRect()]);
        for (const [text, box] of texts) {
            const { a, b } = text.getScreenCTM();
            const fontPixels = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
            if (fontPixels < 10) addError("font too small", text);
            if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1)
                addError("outside the chart", text);
            const overlaps = ([other, otherBox]) => other !== text
                && otherBox.left < box.right - 1 && box.left < otherBox.right - 1
                && Math.abs(otherBox.top + otherBox.bottom - box.top - box.bottom) / 2 < fontPixels * 0.9;
            if (texts.some(overlaps)) addError("overlaps", text);
        }
    }
    return errors;
}"""


def find_layout_errors(page, viewport_width):
    page.set_viewport_size({"width": viewport_width, "height": 800})
    return page.evaluate(LAYOUT_CHECK_SCRIPT)


def run_poppler(program, *arguments, pdf):
    if not shutil.which(program):
        skip_or_fail(f"needs {program}, from poppler")
    return subprocess.run([program, *arguments], input=pdf, capture_output=True, check=True).stdout


def extract_printed_pages(page):
    return run_poppler("pdftotext", "-layout", "-", "-", pdf=page.pdf(format="A4")).decode().split("\f")


def extract_printed_words(page):
    return " ".join(extract_printed_pages(page)).split()


def has_color_on_first_page(page, color):
    pixels = run_poppler("pdftoppm", "-r", "40", "-l", "1", "-", pdf=page.pdf(format="A4"))
    return bytes.fromhex(color[1:]) * 3 in pixels
