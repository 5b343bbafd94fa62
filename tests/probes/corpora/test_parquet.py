import gzip
import io
import lzma
import sys

import pyarrow
import pyarrow.parquet
import pytest

DOCUMENTS = ["one, two", "हिन्दी"]
TIMESTAMPS = pyarrow.array([1, 2**63 - 1], pyarrow.timestamp("ns"))  # Not representable as datetime.


def serialize_parquet(columns, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), file, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("columns", "field"),
    [
        ({"url": ["a", "b", "c"], "text": [DOCUMENTS[0], None, DOCUMENTS[1]]}, None),
        ({"text": pyarrow.array(DOCUMENTS).dictionary_encode()}, None),
        ({"text": pyarrow.array(DOCUMENTS, pyarrow.large_string())}, None),
        ({"created": TIMESTAMPS, "text": DOCUMENTS}, None),
        ({"day": pyarrow.array([2**31 - 1] * 2, pyarrow.date32()), "review": DOCUMENTS}, "review"),
        ({"meta": [{"k": "v"}, None], "tags": [["a"], None], "text": DOCUMENTS}, None),
        ({"t": pyarrow.StructArray.from_arrays([TIMESTAMPS, DOCUMENTS], ["created", "hi"])}, "t.hi"),
        ({"t": [None] * 150 + [{"en": "x", "hi": text} for text in DOCUMENTS]}, "t.hi"),
        ({"messages": [[{"role": "user", "content": text} for text in DOCUMENTS], []]}, "messages.content"),
        ({"a.b": DOCUMENTS}, "a.b"),
    ],
)
@pytest.mark.parametrize("use_compliant_nested_type", [True, False])
def test_only_text_column_is_converted(read_documents, columns, field, use_compliant_nested_type):
    content = serialize_parquet(columns, use_compliant_nested_type=use_compliant_nested_type)
    assert read_documents("a.PARQUET", content, field=field) == DOCUMENTS


@pytest.mark.parametrize(
    ("file_name", "compress"), [("a.parquet.gz", gzip.compress), ("a.pq.xz", lzma.compress), ("0000", bytes)]
)
def test_compressed_or_extensionless_parquet_is_detected(read_documents, file_name, compress):
    assert read_documents(file_name, compress(serialize_parquet({"text": DOCUMENTS}))) == DOCUMENTS


@pytest.mark.parametrize("column_name", ["tokens", "text"])
def test_list_column_requires_field(capture_read_error, column_name):
    error = capture_read_error("a.parquet", serialize_parquet({"id": [1], column_name: [["The", "cat"]]}))
    assert (error.option, error.fields) == ("field", (column_name,))


@pytest.mark.parametrize(
    ("content", "expected_cause"),
    [
        (b"not Parquet at all", "Parquet"),
        (serialize_parquet({"text": DOCUMENTS})[:-20], "Parquet"),
        (serialize_parquet({"text": ["a", "b\0"]}), "NUL"),
        (serialize_parquet({"text": [None]}), "empty"),
        (
            serialize_parquet({"text": DOCUMENTS}, compression="none", write_page_checksum=True).replace(
                b"one", b"ona", 1
            ),
            "checksum",
        ),
    ],
    ids=range(5),
)
def test_invalid_parquet_file_is_rejected(capture_read_error, content, expected_cause):
    assert expected_cause in capture_read_error("a.parquet", content).reason


def test_missing_pyarrow_is_reported(capture_read_error, monkeypatch):
    content = serialize_parquet({"text": DOCUMENTS})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in capture_read_error("a.parquet", content).reason
