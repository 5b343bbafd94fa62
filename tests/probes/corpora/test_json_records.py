import json
import re

import pytest

DOCUMENTS = ["one, two", "हिन्दी"]
MESSAGES = [{"role": "user", "content": text} for text in DOCUMENTS]
RECORDS = [{"id": index, "text": text} for index, text in enumerate(DOCUMENTS)]


def dump_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    ("file_name", "content", "field"),
    [
        ("a.jsonl", '{"url": "x", "text": "one, two"}\n\n{"text": null}\n{"text": "हिन्दी"}', None),
        ("a.NDJSON", '{"n": 1, "review": "one, two"}\r\n{"review": "हिन्दी"}\r\n', "review"),
        ("a.jsonl", '\ufeff{"text": "one, two"}\n\ufeff{"text": "हिन्दी"}\n', None),
        ("a.jsonl", "\n" * 250 + dump_json_lines(RECORDS), None),
        ("a.jsonl", dump_json_lines(DOCUMENTS), None),
        ("a.jsonl", dump_json_lines({"t": {"en": "x", "hi": text}} for text in DOCUMENTS), "t.hi"),
        ("a.jsonl", json.dumps({"t": {"en": "x", "hi": DOCUMENTS}}), "t.hi"),
        (
            "a.jsonl",
            json.dumps({"messages": [MESSAGES[0], {"tool_calls": []}, MESSAGES[1]]}),
            "messages.content",
        ),
        ("a.jsonl", dump_json_lines([message] for message in MESSAGES), "content"),
        ("a.json", json.dumps(MESSAGES, indent=2), None),
        ("a.json", dump_json_lines(RECORDS), None),
        ("a.json", json.dumps({"data": RECORDS}, indent=2), "data.text"),
        ("a.json", json.dumps({"id": [0, 1], "text": DOCUMENTS}), "text"),
        ("a.txt", dump_json_lines(RECORDS), None),
        ("a", json.dumps(DOCUMENTS), None),
        ("a", dump_json_lines(DOCUMENTS).replace("one", r"\u006fne"), None),
    ],
    ids=range(16),
)
def test_json_layouts_give_same_documents(read_documents, file_name, content, field):
    assert read_documents(file_name, content, field=field) == DOCUMENTS


@pytest.mark.parametrize("row_keys", [range(300), range(600, 0, -2), [f"row{index}" for index in range(300)]])
@pytest.mark.parametrize("orient", ["columns", "index", "split"])
@pytest.mark.parametrize(("column_name", "field"), [("text", None), ("text", "text"), ("review", "review")])
@pytest.mark.parametrize("indent", [None, 2])
def test_pandas_json_is_read_completely(read_documents, row_keys, orient, column_name, field, indent):
    texts = {row_key: f"Sentence number {row_key}" for row_key in row_keys}
    json_value = {
        "columns": {"stars": dict.fromkeys(row_keys, 5), column_name: texts},
        "index": {row_key: {"stars": 5, column_name: text} for row_key, text in texts.items()},
        "split": {
            "columns": ["stars", column_name],
            "index": list(row_keys),
            "data": [[5, text] for text in texts.values()],
        },
    }[orient]
    content = json.dumps(json_value, indent=indent)
    assert read_documents("a.json", content, field=field) == list(texts.values())


def test_all_rows_of_pandas_series_are_read(read_documents):
    assert read_documents("a.json", json.dumps(dict(enumerate(DOCUMENTS)))) == DOCUMENTS


@pytest.mark.parametrize(
    ("records", "line_number", "expected_fields"),
    [
        ([{"title": "A title"}] * 150 + [{"title": "A title", "text": "b"}], 1, ("title",)),
        ([{"content": "A title"}] * 150 + [{"content": "a", "text": "b"}], 151, ("content", "text")),
        ([{"title": "A title", "text": None}] * 150 + [{"title": "a", "text": "b"}], 1, ("title", "text")),
        ([{"id": 1, "tokens": ["The", "cat"]}], 1, ("id", "tokens")),
        ([{"text": "a"}, {"text": ["The", "cat"]}], 2, ("text",)),
        ([{"text": "a"}, {"other": "b"}], 2, ("other",)),
        ([{"text": "a"}, {"text": 1}], 2, ("text",)),
        ([{"id": "a", "messages": []}], 1, ("id", "messages")),
        ([{"en": {"0": "a", "1": "b"}, "hi": {"0": "c", "1": "d"}}], 1, ("en", "hi")),
    ],
)
def test_unresolved_field_error_lists_fields(capture_read_error, records, line_number, expected_fields):
    error = capture_read_error("a.jsonl", dump_json_lines(records))
    assert (error.option, error.fields) == ("field", expected_fields)
    assert f" {line_number}:" in error.reason


@pytest.mark.parametrize(
    ("content", "field", "error_regex"),
    [
        ('{"text": "a"}\n\n{"text": "b"\n', None, "line 3: .*JSON"),
        ('[\n"a",\n"b" "c"]', None, "line 3: .*JSON"),
        (r'{"text": "a\ud83d"}', None, r"line 1: .*U\+D83D"),
        (r'{"text": "a\u0000"}', None, "line 1: .*NUL"),
        ('{"a":' * 100_000, None, "line 1: .*nesting"),
        ('{"m": [{"a": "b"}]}\n{"m": [{"c": "d"}]}', "m.a", "line 2: .*'m.a'"),
        ('["id1", "Hello"]\n["id2", "Good day"]\n', "2", "line 1: .*field names"),
    ],
    ids=range(7),
)
def test_invalid_record_error_includes_line_number(capture_read_error, content, field, error_regex):
    assert re.search(error_regex, capture_read_error("a.json", content, field=field).reason)
