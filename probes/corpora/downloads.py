"""Open public corpora by name, downloading them into a cache directory on first use."""

import csv
import hashlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import filterfalse
from pathlib import Path

from .corpus import Corpus, CorpusError, ReadOptions, escape_name
from .files import open_path

CREDITS = {
    "ntrex": "NTREX-128, Federmann, Kocmi and Xin 2022; CC BY-SA 4.0",
    "tashkeela": "Fadel et al. 2019 (MIT), from Tashkeela, Zerrouki and Balla 2017 (GPL-2.0)",
}
NOTES = {"ntrex:mya": "probably Zawgyi, not standard Unicode"}
TIMEOUT_SECONDS = 15  # For connecting, and for each read from the socket.
ATTEMPT_COUNT = 3


@dataclass(frozen=True)
class RemoteCorpus:
    corpus_name: str
    url: str
    sha256: str
    byte_count: int
    language_name: str

    @property
    def collection_name(self) -> str:
        return self.corpus_name.partition(":")[0]

    @property
    def cache_path(self) -> Path:
        return get_cache_directory() / self.collection_name / self.url.rpartition("/")[2]


@cache
def load_catalog() -> dict[str, RemoteCorpus]:
    with Path(__file__).with_name("downloads.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        row["name"]: RemoteCorpus(row["name"], row["url"], row["sha256"], int(row["bytes"]), row["language"])
        for row in rows
    }


def get_cache_directory() -> Path:
    if directory := os.environ.get("BPELAB_DATA"):
        return Path(directory).expanduser()
    import pooch

    return Path(pooch.os_cache("bpelab"))


def open_downloads(corpus_names: Sequence[str]) -> list[Corpus]:
    """Open the corpora `corpus_names`, first downloading those that are not in the cache."""
    remote_corpora = [load_catalog()[corpus_name] for corpus_name in corpus_names]
    if missing_corpora := list(filterfalse(_is_cached, remote_corpora)):
        _download_files(missing_corpora)
    return [
        replace(
            open_path(remote_corpus.cache_path, remote_corpus.corpus_name, ReadOptions()),
            label=remote_corpus.corpus_name,
            credit=CREDITS[remote_corpus.collection_name],
            language_name=remote_corpus.language_name,
            note=NOTES.get(remote_corpus.corpus_name),
        )
        for remote_corpus in remote_corpora
    ]


def _is_cached(remote_corpus: RemoteCorpus) -> bool:
    path = remote_corpus.cache_path
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == remote_corpus.sha256


def _download_files(remote_corpora: Sequence[RemoteCorpus]) -> None:
    import pooch
    from rich.console import Console
    from rich.progress import track

    logger = pooch.get_logger()
    was_disabled = logger.disabled
    logger.disabled = len(remote_corpora) > 1  # The progress bar replaces Pooch's log line for each file.
    try:
        for remote_corpus in track(
            remote_corpora,
            f"Downloading {len(remote_corpora)} files",
            console=Console(stderr=True),
            transient=True,
            disable=len(remote_corpora) == 1 or not sys.stderr.isatty(),
        ):
            _download_file(remote_corpus)
    finally:
        logger.disabled = was_disabled


def _download_file(remote_corpus: RemoteCorpus) -> None:
    """Download `remote_corpus` to a temporary file, verify its hash, and rename it to `cache_path`."""
    import pooch

    path = remote_corpus.cache_path
    pooch_cache = pooch.Pooch(
        path.parent,
        base_url="",
        registry={path.name: f"sha256:{remote_corpus.sha256}"},
        urls={path.name: remote_corpus.url},
        retry_if_failed=ATTEMPT_COUNT - 1,
    )
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)
    try:
        pooch_cache.fetch(path.name, downloader=downloader)
    except OSError as error:  # The `requests` library raises subclasses of OSError.
        raise _build_download_error(remote_corpus, _describe_root_cause(error)) from error
    except ValueError as error:
        raise _build_download_error(remote_corpus, "the response has the wrong SHA-256") from error


def _describe_root_cause(error: BaseException) -> str:
    """Format the innermost exception in the chain of `error`, such as a socket or HTTP error."""
    cause = error.__cause__ or error.__context__
    return _describe_root_cause(cause) if cause else escape_name(f"{type(error).__name__}: {error}")


def _build_download_error(remote_corpus: RemoteCorpus, cause: str) -> CorpusError:
    path = remote_corpus.cache_path
    stale_file_note = ", where the existing file fails its SHA-256 check" if path.exists() else ""
    return CorpusError(
        f"cannot download {remote_corpus.corpus_name} ({cause}). Completed downloads are kept, so run again "
        f"to resume, or get {remote_corpus.url} ({remote_corpus.byte_count:,} bytes) and save it as "
        f"{escape_name(path)}{stale_file_note}. BPELAB_DATA sets the cache directory"
    )
