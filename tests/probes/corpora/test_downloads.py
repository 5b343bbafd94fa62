"""Test corpus downloads against local mock servers. The real catalog URLs are never requested."""

import csv
import io
import shutil
import socket
import sys
import tarfile
import threading
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from probes.corpora import CorpusError, ReadOptions, downloads, open_corpora, open_corpus, read_parallel

CONTENT = "एक\r\nदो\r\n".encode()
FILE_NAME = "newstest2019-ref.hin.txt"


class MockHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        status, body = self.server.get_response(self.path)
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def patch_catalog(monkeypatch, port, **field_overrides):
    catalog = downloads.load_catalog()
    for corpus_name, remote_corpus in catalog.items():
        url = f"http://127.0.0.1:{port}/{remote_corpus.cache_path.name}"
        monkeypatch.setitem(catalog, corpus_name, replace(remote_corpus, url=url, **field_overrides))


@pytest.fixture(autouse=True)
def non_listening_socket(tmp_path, monkeypatch):
    """Use an empty cache, and point every URL at a bound socket that is not listening."""
    monkeypatch.setenv("BPELAB_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        patch_catalog(monkeypatch, bound_socket.getsockname()[1])
        yield bound_socket


@pytest.fixture
def mock_server(non_listening_socket, monkeypatch):
    """Serve CONTENT for every catalog entry. `get_response(path)` returns the status and the body."""
    with HTTPServer(("127.0.0.1", 0), MockHandler) as http_server:
        http_server.requested_paths = []
        http_server.get_response = lambda path: (200, CONTENT)
        patch_catalog(monkeypatch, http_server.server_port, sha256=sha256(CONTENT).hexdigest())
        threading.Thread(target=http_server.serve_forever, args=[0.01]).start()
        yield http_server
        http_server.shutdown()


def test_download_is_cached_and_ignores_read_options(mock_server, tmp_path, capsys):
    corpus = open_corpus("ntrex:hin", ReadOptions(encoding="cp1252", whole_files=True))
    assert (corpus.label, corpus.paths) == ("ntrex:hin", (tmp_path / "ntrex" / FILE_NAME,))
    assert (corpus.language_name, corpus.note, corpus.credit) == ("Hindi", None, downloads.CREDITS["ntrex"])
    assert list(corpus) == list(open_corpus("hi=ntrex:hin")) == ["एक", "दो"]
    assert len(mock_server.requested_paths) == 1
    assert capsys.readouterr().out == ""


def test_corrupt_cache_file_is_replaced(mock_server):
    open_corpus("ntrex:hin").paths[0].write_text("corrupt")
    assert list(open_corpus("ntrex:hin")) == ["एक", "दो"]


def test_transient_failures_are_retried(mock_server):
    responses = iter([(503, CONTENT), (200, CONTENT[:5]), (200, CONTENT)])
    mock_server.get_response = lambda path: next(responses)
    assert list(open_corpus("ntrex:hin")) == ["एक", "दो"]


@pytest.mark.parametrize(
    ("response", "expected_cause"),
    [((429, CONTENT), "429"), ((200, CONTENT[:5]), "IncompleteRead"), ((200, CONTENT[::-1]), "SHA-256")],
)
def test_persistent_failure_reports_cause_and_keeps_no_file(mock_server, tmp_path, response, expected_cause):
    mock_server.get_response = lambda path: response
    with pytest.raises(CorpusError, match=rf"ntrex:hin \([^)]*{expected_cause}"):
        open_corpus("ntrex:hin")
    assert len(mock_server.requested_paths) == downloads.ATTEMPT_COUNT
    assert list((tmp_path / "ntrex").iterdir()) == []


def test_unresponsive_server_times_out(non_listening_socket, monkeypatch):
    non_listening_socket.listen()
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(CorpusError, match="TimeoutError"):
        open_corpus("ntrex:hin")


def test_connection_error_includes_cause_url_and_cache_path(tmp_path):
    with pytest.raises(CorpusError, match="ConnectionRefusedError") as exception_info:
        open_corpus("ntrex:hin")
    assert downloads.load_catalog()["ntrex:hin"].url in str(exception_info.value)
    assert str(tmp_path / "ntrex" / FILE_NAME) in str(exception_info.value)

    (tmp_path / "ntrex" / FILE_NAME).write_text("another file")
    with pytest.raises(CorpusError, match="fails its SHA-256"):
        open_corpus("ntrex:hin")


def test_collection_download_resumes_after_failure(mock_server, capsys):
    mock_server.get_response = lambda path: (500 if path == f"/{FILE_NAME}" else 200, CONTENT)
    with pytest.raises(CorpusError, match="ntrex:hin"):
        open_corpora("ntrex")
    mock_server.get_response = lambda path: (200, CONTENT)
    assert len(open_corpora("ntrex")) == 128
    assert len(mock_server.requested_paths) == 128 + downloads.ATTEMPT_COUNT
    assert capsys.readouterr() == ("", "")


def test_progress_bar_is_drawn_on_terminal(mock_server, monkeypatch):
    mock_terminal = io.StringIO()
    mock_terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", mock_terminal)
    monkeypatch.setenv("TERM", "xterm")
    open_corpora("ntrex")
    assert "100%" in mock_terminal.getvalue()


def test_ntrex_opens_128_languages_from_cache(shared_data, tmp_path):
    with tarfile.open(shared_data / "ntrex-128.tar.xz") as archive:
        archive.extractall(tmp_path / "ntrex")
    corpora = open_corpora("ntrex")
    assert len({corpus.language_name for corpus in corpora}) == len(corpora) == 128
    corpora_with_note = [(corpus.label, corpus.language_name) for corpus in corpora if corpus.note]
    assert corpora_with_note == [("ntrex:mya", "Burmese")]
    for corpus in corpora:
        lines = corpus.paths[0].read_text("utf-8-sig").split("\n")
        assert list(corpus) == [line for line in lines if line.strip()]
    parallel_documents = read_parallel(open_corpora(["ntrex:eng", "ntrex:hin", "ntrex:arb", "ntrex:zho-CN"]))
    assert [len(documents) for documents in parallel_documents] == [1997] * 4


def test_tashkeela_opens_from_cache(shared_data, tmp_path):
    shutil.copytree(shared_data / "tashkeela", tmp_path / "tashkeela", copy_function=shutil.copyfile)
    corpus = open_corpus("tashkeela:val")
    assert (len(list(corpus)), corpus.size) == (2500, 1_671_568)
    assert corpus.credit == downloads.CREDITS["tashkeela"]


def test_catalog_matches_published_files(shared_data):
    with (shared_data / "downloads.tsv").open(encoding="utf-8") as file:
        expected_rows = list(csv.reader(file, delimiter="\t"))[1:]
    catalog = downloads.load_catalog.__wrapped__()  # Bypass the cached catalog, whose URLs are patched.
    assert expected_rows == [
        [corpus_name, str(remote_corpus.byte_count), remote_corpus.sha256, remote_corpus.url]
        for corpus_name, remote_corpus in catalog.items()
    ]
