"""A real `bpelab play` process, and its page in Chromium."""

import os
import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import bpe
from probes.corpora import open_corpus
from tests.support import BPELAB_COMMAND, ROOT

expect.set_options(timeout=20_000)


@contextmanager
def run_server(*arguments, cwd, port=0):
    """Run `bpelab play` with `arguments` in a subprocess, and yield its URL."""
    command = [*BPELAB_COMMAND, "play", f"--port={port}", *arguments]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE, text=True) as server_process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server_process.stdout.readline()).group()
        finally:
            server_process.kill()


@pytest.fixture(scope="session")
def server_directory(tmp_path_factory):
    """The server's working directory. Of its tokenizer files, only private.json is not a --tokenizer."""
    server_directory = tmp_path_factory.mktemp("play")
    for file_name, language in {"pretrained.json": "hi", "other.json": "ar", "private.json": "en"}.items():
        bpe.train(open_corpus(f"sample:{language}"), 1500, "gpt2+marks").save(server_directory / file_name)
    return server_directory


@pytest.fixture(scope="session")
def server_url(server_directory):
    with run_server("--tokenizer=pretrained.json", "--tokenizer=other.json", cwd=server_directory) as url:
        yield url


class PlaygroundPage:
    """A page object for the playground."""

    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def open_url(self, server_url):
        self.page.goto(server_url)
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self["main"]).to_have_attribute("aria-busy", "false")

    def fill_and_wait(self, selector, text):
        self[selector].fill(text)
        self.wait_until_idle()

    def select_source(self, variant_id, label):
        self[f"#{variant_id} .source"].select_option(label=label)
        self.wait_until_idle()

    def drop_file(self, file_name, bytes_or_length):
        """Drop a file on the page. An integer `bytes_or_length` gives a file of that many zero bytes."""
        data_transfer = self.page.evaluate_handle(
            """([name, bytes]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([new Uint8Array(bytes)], name));
                return transfer;
            }""",
            [file_name, bytes_or_length if isinstance(bytes_or_length, int) else list(bytes_or_length)],
        )
        self["body"].dispatch_event("drop", {"dataTransfer": data_transfer})

    def locate_tokens(self, variant_id):
        return self[f"#{variant_id} .show-token:visible"]

    def get_stale_selectors(self):
        """Return the selectors of the output elements that are marked as out of date."""
        selectors = ("#example", "#A .token-view", "#B .token-view", "#summary-box", "#chart", "#command-box")
        return [selector for selector in selectors if self[f"{selector}.stale"].count()]

    def get_control_values(self):
        controls = self["#corpora input, #size, #text, .source, .regex, .marks:enabled"]
        return controls.evaluate_all(
            "inputs => inputs.map(input => input.type === 'checkbox' ? input.checked : input.value)"
        )

    def get_results_html(self):
        selectors = ("#A .tokens", "#B .tokens", "#summary", "#command")
        return [self[selector].inner_html() for selector in selectors]


@pytest.fixture
def playground(browser, server_url):
    with browser.new_context() as context:
        page, page_errors = context.new_page(), []
        page.on("pageerror", lambda error: page_errors.append(error))
        page_object = PlaygroundPage(page)
        page_object.open_url(server_url)
        yield page_object
        for corpus in context.request.get(f"{server_url}api/setup").json()["corpora"]:
            if corpus["isDropped"]:  # Remove uploads, because all tests share the server.
                context.request.post(f"{server_url}api/remove", params={"key": corpus["key"]})
        assert not page_errors
