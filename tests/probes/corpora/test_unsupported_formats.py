import gzip
import io
import pickle
import tarfile
import zipfile

import pyarrow
import pytest

SUBRIP = "1\r\n00:00:01,000 --> 00:00:02,000\r\nHello\r\n"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"


def build_zip_archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "text")
    return file.getvalue()


def build_tar_archive(tar_format):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=tar_format) as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return gzip.compress(file.getvalue())


def build_arrow_file(create_writer):
    table = pyarrow.table({"text": ["a"]})
    with create_writer(file := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return file.getvalue()


@pytest.mark.parametrize(
    ("file_name", "content", "format_name"),
    [
        ("a.srt", SUBRIP, "SubRip"),
        ("a.vtt", "\ufeffWEBVTT\n\n00:01.000 --> 00:02.000\nHello\n", "WebVTT"),
        ("a.xml", '<?xml version="1.0"?>\n<s>Hello</s>\n', "XML"),
        ("a.XML", "<corpus>\n  <s>Hello</s>\n</corpus>\n", "XML"),
        ("a.xml-p1p41242", '<mediawiki xmlns="x" version="0.11">\n  <siteinfo>\n', "XML"),
        ("wiki_00", '<doc id="12" title="Tea">\nTea is a drink.\n</doc>\n', "XML"),
        ("a.rtf", r"{\rtf1\ansi Hello}", "RTF"),
        ("a.html", "\n<!DOCTYPE html>\n<p>Hello</p>\n", "HTML"),
        ("a.tex", "\\documentclass{article}\n", "LaTeX"),
    ],
)
def test_markup_is_rejected_unless_whole_files(
    capture_read_error, read_documents, file_name, content, format_name
):
    for test_file_name in (file_name, "renamed.txt", "renamed.csv"):
        error = capture_read_error(test_file_name, content)
        assert (format_name in error.reason, error.option) == (True, None)
    compressed_content = gzip.compress(content.encode("utf-16"))
    assert format_name in capture_read_error(f"{file_name}.gz", compressed_content).reason
    expected_document = content.lstrip("\ufeff").replace("\r", "")
    assert read_documents(file_name, content, whole_files=True) == [expected_document]


def test_markup_error_takes_precedence_over_encoding_error(capture_read_error):
    error = capture_read_error("a.srt", (SUBRIP + "café au lait").encode("cp1252"))
    assert ("SubRip" in error.reason, error.option) == (True, None)


@pytest.mark.parametrize(
    ("file_name", "content", "format_name"),
    [
        ("a.zip", build_zip_archive(), "ZIP"),
        ("a.csv", build_zip_archive(), "ZIP"),
        ("a.docx", build_zip_archive(), "Word"),
        ("a.XLSX", build_zip_archive(), "Excel"),
        ("a.tar.gz", build_tar_archive(tarfile.PAX_FORMAT), "tar archive"),
        ("a.gz", build_tar_archive(tarfile.GNU_FORMAT), "tar archive"),
        ("a.arrow", build_arrow_file(pyarrow.ipc.new_stream), "Arrow"),
        ("a", build_arrow_file(pyarrow.ipc.new_stream), "Arrow"),
        ("a", build_arrow_file(pyarrow.ipc.new_file), "Arrow"),
        ("a", pickle.dumps(["text"]), "pickle"),
        ("a", b"%PDF-1.4\n1 0 obj\n", "PDF"),
        ("a.gz", gzip.compress(gzip.compress(b"text")), "nested gzip"),
        ("a.tiktoken", b"AA== 0\n", "rank file"),
        *((file_name, LFS_POINTER, "Git LFS") for file_name in ["a.txt", "a.parquet", "a.jsonl.gz", "a.zip"]),
    ],
    ids=range(17),
)
@pytest.mark.parametrize("options", [{}, {"whole_files": True}, {"encoding": "latin-1"}])
def test_binary_file_error_includes_format_name(capture_read_error, file_name, content, format_name, options):
    error = capture_read_error(file_name, content, **options)
    assert (format_name in error.reason, error.option) == (True, None)


@pytest.mark.parametrize(
    "line", ["<s> a cat </s>", "<unk> is rare", "<3 you", "1", "PAR1 is a gene", "WEBVTTs", "# text = a"]
)
def test_plain_text_resembling_signature_is_read(read_documents, line):
    assert read_documents("a.txt", f"{line}\n{line}\n") == [line, line]
