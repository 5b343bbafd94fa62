"""Test that field selection is identical for CSV, JSON Lines and Parquet."""

import csv
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

from probes.corpora import ReadOptions, open_corpus


@pytest.fixture(params=["a.csv", "a.jsonl", "a.parquet"])
def file_name(request):
    return request.param


def serialize_columns(file_name, columns):
    rows = list(zip(*columns.values(), strict=True))
    if file_name.endswith(".jsonl"):
        return "\n".join(json.dumps(dict(zip(columns, row, strict=True))) for row in rows)
    if file_name.endswith(".csv"):
        csv.writer(text_file := io.StringIO()).writerows([columns, *rows])
        return text_file.getvalue()
    pyarrow.parquet.write_table(pyarrow.table(columns), binary_file := io.BytesIO())
    return binary_file.getvalue()


@pytest.mark.parametrize(
    ("columns", "field", "expected_field"),
    [
        ({"content": ["A longer value"], "Text": ["Short"]}, None, "Text"),
        ({"lang": ["en"], "body": ["Good tea"]}, None, "body"),
        ({"client": ["9f3a" * 32], "path": ["clip.mp3"], "sentence": ["Good tea"]}, None, "sentence"),
        ({"text": ["a"], "Review": ["b"]}, "review", "Review"),
        ({"Review": ["a"], "review": ["b"]}, "review", "review"),
    ],
)
def test_text_field_is_selected_by_name_and_content(write_file, file_name, columns, field, expected_field):
    corpus = open_corpus(write_file(file_name, serialize_columns(file_name, columns)), ReadOptions(field))
    assert list(corpus) == columns[expected_field]
    assert corpus.read_statistics.field == expected_field
    assert corpus.read_statistics.field_names == tuple(columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"en": ["yes"], "hi": ["हाँ"]},
        {"id": ["1"], "label": ["positive"]},
        {"content": ["one"], "body": ["two"]},
        {"text": ["a.txt"], "review": ["Good"]},
        {"sentence": ["1"], "utterance": ["Hello there"]},
        {"document": ["my notes.txt"], "review": ["Good"]},
        {"document": ["Daily Times"], "review": ["菜非常好吃"]},
    ],
)
def test_ambiguous_field_raises_corpus_error(capture_read_error, file_name, columns):
    error = capture_read_error(file_name, serialize_columns(file_name, columns))
    assert (error.option, error.fields) == ("field", tuple(columns))
