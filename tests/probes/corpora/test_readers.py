import tracemalloc

import pytest

from probes.corpora import ReadOptions, open_corpus

EOS = "<|endoftext|>"
DOCUMENTS = ["Once upon a time.\n\n  The end.", "एक कहानी।\nसमाप्त।"]


@pytest.mark.parametrize(
    ("content", "separator"),
    [
        (f"{DOCUMENTS[0]}\n{EOS}\n{DOCUMENTS[1]}\n{EOS}\n", EOS),
        (f"{EOS}{DOCUMENTS[0]}{EOS}{EOS}{DOCUMENTS[1]}", EOS),
        (f"\ufeff{DOCUMENTS[0]}\n\n{EOS}\n\n{DOCUMENTS[1]}\n".replace("\n", "\r\n"), EOS),
        (f"{DOCUMENTS[0]}\n.\n{DOCUMENTS[1]}\n", "\n.\n"),
        (f"{DOCUMENTS[0]}\n.\n{DOCUMENTS[1]}\n", r"\n.\n"),
    ],
)
def test_document_separator_keeps_inner_line_breaks(write_file, content, separator):
    corpus = open_corpus(write_file("a.txt", content), ReadOptions(document_separator=separator))
    assert list(corpus) == list(corpus.iter_with_line_endings()) == DOCUMENTS


def test_whole_files_option_disables_format_parsing(read_documents):
    assert read_documents("a.json", '\ufeff{\r\n\r\n  "a": 1}\r\n', whole_files=True) == ['{\n\n  "a": 1}\n']


def test_whole_files_option_with_field_option_is_rejected(capture_read_error):
    assert "--field" in str(capture_read_error("a.jsonl", '{"text": "a"}', field="text", whole_files=True))


@pytest.mark.parametrize(
    ("file_name", "header", "template", "separator"),
    [
        ("a.txt", "", "%s\n", None),
        ("a.txt", "", f"%s{EOS}", EOS),
        ("a.csv", "id,text\n", "1,%s\n", None),
        ("a.jsonl", "", '{"text": "%s"}\n', None),
    ],
)
def test_peak_memory_is_a_fraction_of_file_size(write_file, file_name, header, template, separator):
    write_file(file_name, header + template % ("word " * 200) * 10_000)
    corpus = open_corpus(file_name, ReadOptions(document_separator=separator))
    tracemalloc.start()
    document_count = sum(1 for _ in corpus)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert document_count == 10_000
    assert peak_bytes < corpus.size / 5


@pytest.mark.parametrize(
    ("file_name", "content", "options"),
    [
        ("a.txt", f"one\ntwo{EOS}three", {"field": "text"}),
        ("a.xml", f"one\ntwo{EOS}three", {"whole_files": True}),
        ("a.jsonl", f'{{"text": "one\\ntwo{EOS}"}}\n{{"text": "three"}}', {}),
        ("a.csv", f'id,text\n1,"one\ntwo\n{EOS}\nthree"', {}),
    ],
)
def test_document_separator_splits_records_of_each_format(read_documents, file_name, content, options):
    assert read_documents(file_name, content, document_separator=EOS, **options) == ["one\ntwo", "three"]
