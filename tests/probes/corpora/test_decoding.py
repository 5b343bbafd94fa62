import io
import re
from itertools import batched, chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probes.corpora import CorpusError, ReadOptions, compression, decoding, open_corpus

DOCUMENTS = ["Café au lait", "  हिन्दी विकिपीडिया\t", "a\u2028b\x0cc\x85d 😀"]
CONTENT = "\n".join(DOCUMENTS) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        CONTENT,
        CONTENT[:-1],
        "\ufeff" + CONTENT,
        CONTENT.replace("\n", "\r\n"),
        CONTENT.replace("\n", "\r"),
        "\n" + CONTENT.replace("\n", "\n\n \t\n"),
        ("\ufeff" + CONTENT.replace("\n", "\r\n")).encode("utf-16-le"),
        ("\ufeff" + CONTENT).encode("utf-16-be"),
    ],
)
@pytest.mark.parametrize("block_bytes", [1, 5, compression.BLOCK_BYTES])
def test_bom_and_line_endings_do_not_change_documents(read_documents, monkeypatch, content, block_bytes):
    monkeypatch.setattr(compression, "BLOCK_BYTES", block_bytes)
    assert read_documents("हिन्दी.TXT", content) == DOCUMENTS


@given(st.text("a é\r\n\x0c\u2028ह😀"), st.integers(1, 9))
def test_iter_lines_matches_universal_newlines(content, block_bytes):
    expected = [line.removesuffix("\n") for line in io.StringIO(content, newline=None)]
    blocks = map(bytes, batched(content.encode(), block_bytes, strict=False))
    assert list(decoding.iter_lines(decoding.decode_blocks(blocks, "file", None), "file")) == expected


@given(st.text("ab\n"), st.text("ab\n", min_size=1, max_size=4), st.integers(1, 9))
def test_split_blocks_matches_str_split(content, separator, block_length):
    *records, last_record = content.split(separator)
    blocks = map("".join, batched(content, block_length, strict=False))
    actual_records = list(chain.from_iterable(decoding.split_blocks(blocks, "file", separator)))
    assert actual_records == records + ([last_record] if last_record else [])


def test_corpus_lines_equal_lines_from_builtin_open(shared_data):
    for path in (shared_data / "corpus").iterdir():
        with path.open(encoding="utf-8-sig") as file:
            assert list(open_corpus(path)) == [line.removesuffix("\n") for line in file]


@pytest.mark.parametrize("encoding", ["cp1256", "mac_arabic", "utf-16-le", "utf-16", "utf-32", "utf-8-sig"])
def test_encoding_accepts_python_codec_names(read_documents, encoding):
    assert read_documents("a.txt", "سلام\nعليكم".encode(encoding), encoding=encoding) == ["سلام", "عليكم"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_bom_is_removed_under_explicit_encoding(read_documents, encoding):
    assert read_documents("a.txt", "\ufeffسلام".encode(encoding), encoding=encoding) == ["سلام"]


@pytest.mark.parametrize("encoding", ["nonexistent", "hex", "rot13"])
def test_unknown_encoding_is_rejected(encoding):
    with pytest.raises(CorpusError, match=encoding) as exception_info:
        ReadOptions(encoding=encoding)
    assert exception_info.value.option == "encoding"


@pytest.mark.parametrize(
    ("content", "error_regex"),
    [
        ("one\r\ntwo\r\ncafé au lait".encode("cp1252"), "line 3: .*utf-8"),
        (b"line\n" * 50_000 + b"\xff", "line 50001: .*utf-8"),
        ("ह".encode()[:-1], "line 1: .*utf-8"),
        ("plain\n".encode("utf-16-le"), "line 1: .*NUL"),
        ("one\ntw\0o", "line 2: .*NUL"),
    ],
    ids=range(5),
)
def test_decoding_error_includes_line_number_and_option(capture_read_error, content, error_regex):
    error = capture_read_error("a.txt", content)
    assert re.search(error_regex, error.reason)
    assert (error.option, error.fields) == ("encoding", ())
    assert "--encoding" in str(error).removeprefix(error.reason)


def test_line_spanning_many_blocks_is_one_document(read_documents):
    assert read_documents("a.txt", "word " * 500_000) == ["word " * 500_000]


@pytest.mark.parametrize("separator", ["\n", "<|endoftext|>", None])
def test_reading_stops_at_length_limit(monkeypatch, separator):
    monkeypatch.setattr(decoding, "MAX_DOCUMENT_CHARACTERS", 1000)
    blocks = iter(["x" * 100] * 20)
    with pytest.raises(CorpusError, match="1,000"):
        if separator:
            list(decoding.split_blocks(blocks, "a", separator))
        else:
            decoding.join_blocks(blocks, "a", "")
    assert len(list(blocks)) == 9
