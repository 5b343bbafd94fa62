import pytest

from probes.corpora import Corpus, CorpusError, open_corpora, read_parallel


@pytest.mark.parametrize(
    ("english_content", "hindi_content"),
    [("a\nb\n\n", "A\r\nB"), ("a\n\nb\n", "A\n\nB\n"), ("\na\n\nb\n", "A\nB\n")],
)
def test_aligned_blank_lines_are_skipped(write_file, english_content, hindi_content):
    corpora = open_corpora([write_file("en.txt", english_content), write_file("hi.txt", hindi_content)])
    assert read_parallel(corpora) == [["a", "b"], ["A", "B"]]


@pytest.mark.parametrize(
    ("extension", "english_content", "hindi_content", "error_regex"),
    [
        ("txt", "a\nb\nc\n", "A\nB\n", "'en' has 3, 'hi' has 2"),
        ("txt", "a\n\nc\nd\n", "A\nB\n\nD\n\n", "record 2 is blank in 'en'"),
        ("txt", "a\nb\n\n", "\nB\nC\n", "record 1 is blank in 'hi'"),
        ("txt", "a\n", "\n", r"hi\.txt is empty"),
        ("jsonl", '"a"\n\n"c"\n', '"A"\n"B"\n\n', "record 2 is blank in 'en'"),
        ("jsonl", '\n"b"\n', '"A"\n\n', "record 1 is blank in 'en'"),
        ("csv", "id,text\n1,a\n2,\n3,c\n", "id,text\n1,A\n2,B\n3,\n", "record 2 is blank in 'en'"),
    ],
)
def test_misaligned_files_are_rejected(write_file, extension, english_content, hindi_content, error_regex):
    paths = [write_file(f"en.{extension}", english_content), write_file(f"hi.{extension}", hindi_content)]
    corpora = open_corpora(paths)
    with pytest.raises(CorpusError, match=error_regex):
        read_parallel(corpora)


def test_misaligned_in_memory_documents_are_rejected():
    with pytest.raises(CorpusError, match="record 1 is blank in 'en'"):
        read_parallel([Corpus.from_texts("en", ["", "b"]), Corpus.from_texts("hi", ["A", ""])])
