import pytest

TOKEN_LINES = "1\tपानी\tपानी\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tहै\tहै\tAUX\t_\t_\t0\troot\t_\t_\n"
FIRST_SENTENCE = f"# newdoc\n# sent_id = 1\n# text = पानी है\n# text_en = There is water\n{TOKEN_LINES}\n"
SECOND_SENTENCE = f"# text = # a = b\n{TOKEN_LINES}\n"


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.conllu", FIRST_SENTENCE + SECOND_SENTENCE),
        ("a.CONLLU", f"\ufeff{FIRST_SENTENCE}\ufeff{SECOND_SENTENCE}".replace("\n", "\r\n").rstrip()),
        ("a.txt", FIRST_SENTENCE + SECOND_SENTENCE),
    ],
)
@pytest.mark.parametrize("field", [None, "text"])
def test_conllu_text_comments_are_read_as_documents(read_documents, file_name, content, field):
    assert read_documents(file_name, content, field=field) == ["पानी है", "# a = b"]


@pytest.mark.parametrize(
    ("file_name", "content", "expected_cause"),
    [
        ("a.conllu", FIRST_SENTENCE + TOKEN_LINES, "line 8"),
        ("a.conll", "EU NNP B-ORG\nrejects VBZ O\n", "line 1"),
        ("a.conllu", FIRST_SENTENCE + "# text = पा", "truncated"),
    ],
)
def test_incomplete_sentence_is_rejected(capture_read_error, file_name, content, expected_cause):
    assert expected_cause in capture_read_error(file_name, content).reason
