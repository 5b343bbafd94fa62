import pytest

import bpe
from bpe.formats.schema import check_schema

SCHEMA = {"id": int, "pairs": [(str, int)], "names?": {str: str | None}}


@pytest.mark.parametrize(
    "extra_members", [{}, {"names": None}, {"names": {"a": None, "b": "c"}}, {"other": 1}]
)
def test_matching_document_is_accepted_unchanged(extra_members):
    document = {"id": 1, "pairs": [["a", 2]]} | extra_members
    check_schema(document, SCHEMA)
    assert document == {"id": 1, "pairs": [["a", 2]]} | extra_members


@pytest.mark.parametrize(
    ("document", "json_path"),
    [
        ({"pairs": []}, "id"),
        ({"id": True, "pairs": []}, "id"),
        ({"id": 1, "pairs": {}}, "pairs"),
        ({"id": 1, "pairs": [["a", 1], ["b"]]}, "pairs[]"),
        ({"id": 1, "pairs": [["a", 1], ["b", "c"]]}, "pairs[][1]"),
        ({"id": 1, "pairs": [], "names": {"a": 1}}, "names.*"),
    ],
)
def test_schema_error_includes_json_path(document, json_path):
    with pytest.raises(bpe.FormatError) as error_info:
        check_schema(document, SCHEMA)
    assert json_path in str(error_info.value).split()
