import pickle

import pyarrow
import pytest

from probes.base.shell_commands import format_shell_command
from probes.corpora import CorpusError, ReadOptions, ReadStatistics, open_corpora, open_corpus


def test_in_memory_corpus_is_reiterable_and_skips_blank_documents():
    [corpus] = open_corpora({"notes": iter(["a\nb", "", " c "])})
    assert list(corpus) == list(corpus) == ["a\nb", " c "]
    assert open_corpora([corpus]) == [corpus]


@pytest.mark.parametrize(
    ("texts", "error_regex"),
    [("a/hi.txt", "str"), (["a", None], "2 is NoneType"), (pyarrow.table({"text": ["a"]}), "column")],
)
def test_invalid_in_memory_documents_are_rejected(texts, error_regex):
    with pytest.raises(CorpusError, match=error_regex):
        open_corpora({"notes": texts})


def test_iteration_appends_line_endings_and_resets_statistics(write_file):
    write_file("d/a.txt", "one\r\n\r\ntwo")
    write_file("d/b.csv", "id,text\n1,ह\n")
    corpus = open_corpus("d")
    expected_statistics = ReadStatistics(("plain text", "CSV, field 'text'"), 3, 9, "text", ("id", "text"))
    for _ in range(2):
        assert list(corpus.iter_with_line_endings()) == ["one\n", "two\n", "ह"]
        assert corpus.read_statistics == expected_statistics


@pytest.mark.parametrize(
    ("file_name", "content"),
    [("a.txt", ""), ("a.txt", "\ufeff \r\n\n"), ("a.csv", ""), ("a.csv", "id,text\n")],
)
def test_empty_corpus_is_rejected(capture_read_error, file_name, content):
    assert "empty" in capture_read_error(file_name, content).reason


def test_document_separator_is_shell_quoted_and_must_be_nonempty():
    read_options = ReadOptions(document_separator="<|endoftext|>")
    command = format_shell_command("train", ["a.txt"], read_options.options)
    assert command == "bpelab train a.txt '--document-separator=<|endoftext|>'"
    with pytest.raises(CorpusError, match="--document-separator"):
        ReadOptions(document_separator="")


def test_pickling_preserves_corpus_error_attributes():
    error = CorpusError("reason", ["en"], option="field", advice="advice")
    unpickled_error = pickle.loads(pickle.dumps(error))
    assert (str(unpickled_error), unpickled_error.reason) == ("reason; advice", "reason")
    assert (unpickled_error.fields, unpickled_error.option) == (("en",), "field")
