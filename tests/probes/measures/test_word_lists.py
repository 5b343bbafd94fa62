import pytest

from probes.base.errors import InputError
from probes.measures.word_lists import open_word_list


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("terms.txt", "\ufeffحَجّ \r\n\r\nقَصْر\r\n".encode()),
        ("terms.JSON", '["حَجّ", "قَصْر"]'.encode("utf-8-sig")),
        ("terms.json", '{"vocalized_terms": ["حَجّ", "قَصْر"]}'.encode("utf-16")),
    ],
)
def test_file_formats_give_same_terms(tmp_path, file_name, content):
    (tmp_path / file_name).write_bytes(content)
    assert open_word_list(tmp_path / file_name).terms == ("حَجّ", "قَصْر")


@pytest.mark.parametrize(
    ("content", "error_regex"),
    [
        ("{", "not valid JSON"),
        ("{}", "contains no words"),
        ("3", "must have a list"),
        ('{"terms": ["a"]}', "unknown key 'terms'"),
        ('["a", 3]', "term 2"),
        ('{"vowel_pairs": ["ab"]}', "two words in entry 1"),
        ('{"vowel_pairs": [["a", "a"]]}', "with itself"),
        ('{"vocalized_terms": ["a"], "marks_optional": "no"}', "true or false"),
    ],
)
def test_invalid_word_list_raises_input_error(tmp_path, content, error_regex):
    (tmp_path / "terms.json").write_text(content)
    with pytest.raises(InputError, match=error_regex):
        open_word_list(tmp_path / "terms.json")
