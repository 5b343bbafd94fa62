"""The benchmarks' input text. BPELAB_BENCH_DATA names a directory with `corpus/{en,hi,...}.txt`."""

import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path
from random import Random

from probes.corpora import open_corpus

ROOT = Path(__file__).resolve().parent.parent
DATA_DIRECTORY = Path(os.environ.get("BPELAB_BENCH_DATA", ROOT.parent / "shared" / "data"))
MAIN_CORPORA = ("en", "hi", "ar", "ar_vocalized")
ALL_CORPORA = (*MAIN_CORPORA, "bn", "fa", "ta", "th", "ur", "zh")
MB = 1_000_000
LINES_PER_DOCUMENT = 30

_temp_directory = tempfile.TemporaryDirectory()
TEMP_DIRECTORY = Path(_temp_directory.name)


def configure_local_data() -> None:
    """Point tiktoken and the NTREX loader at the files in DATA_DIRECTORY, if they exist."""
    if (DATA_DIRECTORY / "tiktoken-cache").is_dir():
        os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(DATA_DIRECTORY / "tiktoken-cache"))
    if (archive := DATA_DIRECTORY / "ntrex-128.tar.xz").is_file() and "BPELAB_DATA" not in os.environ:
        shutil.unpack_archive(archive, TEMP_DIRECTORY / "ntrex", filter="data")
        os.environ["BPELAB_DATA"] = str(TEMP_DIRECTORY)


def get_corpus_path(corpus_name: str) -> Path:
    path = DATA_DIRECTORY / "corpus" / f"{corpus_name}.txt"
    if not path.is_file():
        sys.exit(f"{path} is missing. Set BPELAB_BENCH_DATA to a directory with corpus/{corpus_name}.txt.")
    return path


def read_lines(corpus_names: tuple[str, ...], start_byte: int = 0, end_byte: int | None = None) -> list[str]:
    """Return the nonblank lines between `start_byte` and `end_byte` of each corpus."""
    byte_ranges = (get_corpus_path(name).read_bytes()[start_byte:end_byte] for name in corpus_names)
    texts = (byte_range.decode(errors="ignore") for byte_range in byte_ranges)
    return [line for text in texts for line in text.split("\n") if line.strip()]


def read_documents(
    corpus_names: tuple[str, ...], start_byte: int = 0, end_byte: int | None = None
) -> list[str]:
    all_lines = read_lines(corpus_names, start_byte, end_byte)
    return [
        "\n".join(all_lines[index : index + LINES_PER_DOCUMENT])
        for index in range(0, len(all_lines), LINES_PER_DOCUMENT)
    ]


def sample_line_prefixes(lines_by_corpus: list[list[str]], prefix_count: int) -> list[str]:
    """Return the first 10 to 60 characters of `prefix_count` random lines, each from a random corpus."""
    rng = Random(0)
    return [rng.choice(rng.choice(lines_by_corpus))[: rng.randint(10, 60)] for _ in range(prefix_count)]


def read_parallel_lines(corpus_names: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the first 1,000 of NTREX's sentences in each language."""
    language_codes = {"en": "eng", "hi": "hin", "ar": "arb", "ta": "tam"}
    return {name: list(open_corpus(f"ntrex:{language_codes[name]}"))[:1000] for name in corpus_names}


def read_source_code() -> list[str]:
    """Return the source of each top-level module of the standard library."""
    return [path.read_text("utf-8") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))]


def copy_strings(texts: list[str]) -> list[str]:
    """Return copies of `texts` without Python's cached UTF-8 form, which would speed up later rounds."""
    return [text.encode().decode() for text in texts]


def format_text_size(texts: list[str]) -> str:
    byte_count = sum(len(text.encode()) for text in texts)
    return f"{byte_count / MB:.0f} MB" if byte_count >= 0.95 * MB else f"{byte_count / 1000:.0f} KB"


def write_temp_file(file_name: str, texts: list[str]) -> Path:
    path = TEMP_DIRECTORY / file_name
    path.write_text("\n".join(texts) + "\n", "utf-8", newline="")
    return path
