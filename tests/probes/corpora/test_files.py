import gzip
import io
import os
import sys
from pathlib import Path

import pytest

from probes.corpora import CorpusError, ReadOptions, open_corpus


def test_directory_is_read_recursively_in_sorted_order(write_file):
    for file_name in ["d/c.txt", "d/a.txt", "d/b/z.txt", "d/.x.txt", "d/.git/y", "d/__pycache__/a.pyc"]:
        write_file(file_name, file_name + "\nend")
    write_file("d/empty.txt", "")
    write_file("outside/o.jsonl", '{"text": "linked"}')
    Path("d/link").symlink_to("../outside")
    Path("d/b/loop").symlink_to("..")
    assert list(open_corpus("d")) == ["d/a.txt", "end", "d/b/z.txt", "end", "d/c.txt", "end", "linked"]
    assert next(iter(open_corpus("d", ReadOptions(whole_files=True)))) == "d/a.txt\nend"


@pytest.mark.parametrize(
    ("content", "field"),
    [
        (b"one\r\ntwo", None),
        (gzip.compress(b"one\ntwo\n", mtime=0), None),
        (b'{"t": "one"}\n{"t": "two"}\n', "t"),
        (b'{"text": "one"}\n{"text": "t\\u0077o"}\n', None),
        (b"n;t\n1;one\n2;two\n", "t"),
    ],
)
def test_standard_input_is_read_once(monkeypatch, content, field):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    corpus = open_corpus("piped=-", ReadOptions(field=field))
    assert (corpus.label, corpus.size, corpus.paths, list(corpus)) == ("piped", None, (), ["one", "two"])
    with pytest.raises(CorpusError, match="standard input"):
        list(corpus)


def test_pipe_is_read_once():
    read_descriptor, write_descriptor = os.pipe()
    os.write(write_descriptor, b"one\n")
    os.close(write_descriptor)
    corpus = open_corpus(f"/dev/fd/{read_descriptor}")
    assert list(corpus) == ["one"]
    with pytest.raises(CorpusError, match="only once"):
        list(corpus)
    os.close(read_descriptor)


@pytest.mark.parametrize("data_file_name", ["d/data/train.jsonl", "d/train.txt"])
def test_directory_documentation_is_skipped(write_file, caplog, data_file_name):
    for file_name in ["d/README.md", "d/LICENSE", "d/data/Readme.txt", "d/README_zh.md"]:
        write_file(file_name, "documentation")
    write_file("d/_SUCCESS", "")
    write_file(data_file_name, '{"text": "one"}' if data_file_name.endswith("jsonl") else "one")
    corpus = open_corpus("d", ReadOptions(field="text"))
    assert (list(corpus), [record.levelname for record in caplog.records]) == (["one"], ["WARNING"])
    assert list(open_corpus("d/README.md")) == ["documentation"]
    assert "documentation" in open_corpus("d", ReadOptions(whole_files=True))


@pytest.mark.parametrize(
    ("file_name", "content", "field"),
    [
        ("d/load.py", "import csv", None),
        ("d/CHANGELOG.md", "# Changes", None),
        ("d/sources.txt", "Collected in May", "text"),
        ("d/dataset_infos.json", '{"description": "Reviews"}', "text"),
        ("d/report.html", "<p>Results</p>", None),
        ("d/results.csv", "corpus,tokens\nen,100\n", None),
    ],
)
@pytest.mark.parametrize("spec", ["d", "x=d/*"])
def test_non_data_file_among_record_files_is_rejected(write_file, file_name, content, field, spec):
    write_file("d/data.csv", "id,text\n1,one\n")
    write_file(file_name, content)
    with pytest.raises(CorpusError, match=file_name):
        list(open_corpus(spec, ReadOptions(field)))


def test_labeled_glob_skips_readme_unless_it_is_the_only_match(write_file):
    write_file("d/README.txt", "documentation")
    write_file("d/train.txt", "one")
    assert list(open_corpus("x=d/*")) == ["one"]
    assert list(open_corpus("x=d/README*")) == ["documentation"]


def test_markdown_table_among_record_files_is_rejected(write_file):
    write_file("d/data.jsonl", '{"text": "a"}')
    write_file("d/card.md", "| id | text |\n|--|--|\n| 1 | b |\n")
    with pytest.raises(CorpusError, match=r"card\.md"):
        list(open_corpus("d", ReadOptions(field="text")))
