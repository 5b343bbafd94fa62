import subprocess
import sys
from pathlib import Path

import pytest

from probes.corpora import CorpusError, open_corpora, open_corpus


@pytest.mark.parametrize(
    ("path", "spec", "label"),
    [
        ("data/hi.txt", "data/hi.txt", "hi"),
        ("hi.TXT.GZ", "hi.TXT.GZ", "hi"),
        ("hi.txt", "Hindi=hi.txt", "Hindi"),
        ("lang=hi/a.txt", "lang=hi/a.txt", "a"),
        ("lang=hi/a.txt", "x=lang=hi/a.txt", "x"),
        ("news.2024/a.txt", "news.2024/", "news.2024"),
        ("hi.txt", "x=~/hi.txt", "x"),
        ("sample", "sample", "sample"),
        ("ntrex", "x=ntrex", "x"),
    ],
)
def test_spec_determines_label_source_paths_and_size(write_file, monkeypatch, tmp_path, path, spec, label):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_file(path, "one\n")
    [corpus] = open_corpora([spec])
    assert (corpus.label, corpus.source, corpus.size, corpus.credit) == (label, spec, 4, "")
    assert [file.resolve() for file in corpus.paths] == [Path(path).resolve()]
    assert list(corpus) == list(corpus) == ["one"]


@pytest.mark.parametrize(
    ("spec", "expected_documents"),
    [
        ("d/*.txt", {"en": ["d/en.txt"], "hi": ["d/hi.txt"]}),
        ("~/d/?i.txt", {"hi": ["d/hi.txt"]}),
        ("d/*", {"en": ["d/en.txt"], "hi": ["d/hi.txt"], "more": ["d/more/ta.txt"]}),
        ("d/**", {"en": ["d/en.txt"], "hi": ["d/hi.txt"], "ta": ["d/more/ta.txt"]}),
        ("all=d/**/*.txt", {"all": ["d/en.txt", "d/hi.txt", "d/more/ta.txt"]}),
        ("lang=*/a.txt", {"lang-en/a.txt": ["lang=en/a.txt"], "lang-hi/a.txt": ["lang=hi/a.txt"]}),
        ("train.*", {"train.en": ["train.en"], "train.hi": ["train.hi"]}),
        ("a[1].txt", {"a[1]": ["a[1].txt"]}),
    ],
)
def test_glob_expands_to_labeled_corpora(write_file, monkeypatch, tmp_path, spec, expected_documents):
    monkeypatch.setenv("HOME", str(tmp_path))
    file_names = ["d/hi.txt", "d/en.txt", "d/.hidden.txt", "d/more/ta.txt", "lang=en/a.txt", "lang=hi/a.txt"]
    for file_name in [*file_names, "train.en", "train.hi", "a[1].txt", "a1.txt"]:
        write_file(file_name, file_name)
    corpora = open_corpora(spec)
    reopened_corpora = open_corpora([corpus.source for corpus in corpora])
    for opened_corpora in (corpora, reopened_corpora):
        assert [(corpus.label, list(corpus)) for corpus in opened_corpora] == list(expected_documents.items())


def test_directory_attribute_is_set_only_for_directory_specs(write_file):
    write_file("d/a.txt", "one")
    directories = [open_corpus(spec).directory for spec in ["d", "x=d", "d/a.txt", "d/*.txt", "sample:en"]]
    assert directories == [Path("d"), Path("d"), None, None, None]


@pytest.mark.parametrize(
    ("specs", "error_regex"),
    [
        (["a/hi.txt", "b/hi.txt"], "a/hi.txt and b/hi.txt .*'hi'.*LABEL=PATH"),
        (["sample", "a/hi.txt"], "sample:hi and a/hi.txt"),
        (["-", "x=-"], "standard input"),
        (["missing.txt"], "'missing.txt'$"),
        ([""], "''"),
        (["x="], "'x='"),
        (["a/*.csv"], r"glob 'a/\*.csv'"),
        (["x=a/*.csv"], r"glob 'a/\*.csv'"),
        (["a\0/*"], "glob"),
        (["ntrex:hindi"], r"ntrex:hin\?"),
        (["x=NTREX:zho"], "ntrex:zho-CN or ntrex:zho-TW"),
        (["tashkela:val"], "tashkeela:val"),
        (["x=sample"], "sample:en"),
        (["x=ntrex"], "ntrex:afr"),
    ],
)
def test_invalid_specs_are_rejected(write_file, specs, error_regex):
    write_file("a/hi.txt", "one")
    write_file("b/hi.txt", "two")
    with pytest.raises(CorpusError, match=error_regex):
        open_corpora(specs)


@pytest.mark.parametrize("spec", ["*.txt", "sample", "ntrex"])
def test_open_corpus_rejects_several_corpora(write_file, spec):
    write_file("en.txt", "one")
    write_file("hi.txt", "two")
    with pytest.raises(CorpusError, match="is required"):
        open_corpus(spec)


def test_importing_corpora_does_not_import_optional_or_slow_modules():
    code = "import sys, probes.corpora; print({'bpe', 'numba', 'pooch', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_open_corpora_rejects_data_frame():
    class MockDataFrame(list):
        columns = ("sample",)  # The column name is also a valid corpus spec.

    with pytest.raises(CorpusError, match="column"):
        open_corpora(MockDataFrame(MockDataFrame.columns))
