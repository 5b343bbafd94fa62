import csv
import gzip
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probes.corpora import CorpusError, ReadOptions, open_corpus

DOCUMENTS = ["one, two", "हिन्दी"]
ROWS = '1,"one, two"\n2,हिन्दी\n'


@pytest.mark.parametrize(
    ("file_name", "content", "field"),
    [
        ("a.csv", "id,text\n" + ROWS, None),
        ("A.CSV", "\ufeffID;Text\r\n1;one, two\r\n;\r\n\r\n2;हिन्दी", None),
        ("a.csv", 'id, text\n1, "one, two"\n2, हिन्दी\n', None),
        ("a.csv", "id, review text\n" + ROWS, "review text"),
        ("a.csv", ",review\n" + ROWS, "review"),
        ("a.csv", "# of stars,review\n" + ROWS, "review"),
        ("a.csv", "id;text\n1;one, two;\n2;हिन्दी;\n", None),
        ("a.csv", "text\none, two\nहिन्दी\n", None),
        ("a.csv", 'review,kind\n"one, two",text\nहिन्दी,text\n', "Review"),
        ("a.csv", 'text,kind\n"one, two",text\nहिन्दी,text\n', None),
        ("a.tsv", '"lang"\t"sentence"\n"en"\t"one, two"\n"hi"\t"हिन्दी"\n', None),
        ("a.Tsv.GZ", gzip.compress("id\ttext\n1\tone, two\n2\tहिन्दी\n".encode(), mtime=0), None),
        ("a.csv", 'text,\n"one, two",\nहिन्दी,\n', None),
        ("a.txt", "id\ttext\n1\tone, two\n2\tहिन्दी\n".encode("utf-16"), None),
        ("a", '"id","text"\n' + ROWS, None),
        ("a.txt", "id|text\n1|one, two\n2|हिन्दी\n", "text"),
        ("a.txt", "Title\n\nid,text\n" + ROWS, "text"),
        ("a.csv", '"one, two"\nहिन्दी\n', "1"),
        ("a.csv", "one, two\nहिन्दी\n", "1"),
        ("a.csv", f"\ufeff{ROWS}".replace("\n2", "\n\ufeff2"), "2"),
        ("a.tsv", "1\tone, two\n2\tहिन्दी\n", "2"),
        ("a.txt", "1\tone, two\n2\tहिन्दी\n", "2"),
        ("a.txt", "1 | one, two\n2 | हिन्दी\n", "2"),
        ("a.txt", '1, "one, two"\n2, हिन्दी\n', "2"),
        ("a.txt", "one, two\t a\nहिन्दी\t b\n", "1"),
    ],
)
def test_table_layouts_give_same_documents(read_documents, file_name, content, field):
    assert read_documents(file_name, content, field=field) == DOCUMENTS


@pytest.mark.parametrize(
    "title",
    [
        "sep=,\n",
        "Text\n",
        "Reviews, in full\n",
        "# Exported: May, 2024\n# Source: survey\n",
        "My corpus,\n,\n",
        "Title\nSubtitle\n\nAuthor\nDate\n\n",
    ],
)
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_title_rows_above_header_are_skipped(read_documents, title, separator, line_ending):
    content = re.sub(",(?! )", separator, f"{title}id,text\n{ROWS}").replace("\n", line_ending)
    assert read_documents("a.csv", content) == DOCUMENTS


@pytest.mark.parametrize("title", ["Title,My survey\n", "Saved:,2024\n\n", "Report,Feedback\nDate,2024\n\n"])
def test_title_as_wide_as_header_requires_comment_prefix(read_documents, capture_read_error, title):
    assert capture_read_error("a.csv", f"{title}id,text\n{ROWS}").reason.startswith("a.csv, line 1:")
    commented_title = re.sub(r"(?m)^(?=.)", "# ", title)
    assert read_documents("a.csv", f"{commented_title}id,text\n{ROWS}") == DOCUMENTS
    assert read_documents("a.csv", f"{title}id,text,label\n1,a,pos\n2,b,neg\n3,c,pos\n") == ["a", "b", "c"]


@pytest.mark.parametrize("title", ["# Exported in May\n", "sep=,\n", 'Report\n""\n'])
def test_title_rows_above_single_column_are_skipped(read_documents, title):
    assert read_documents("a.csv", f"{title}text\none, two\nहिन्दी\n") == DOCUMENTS


@pytest.mark.parametrize(
    ("content", "field", "expected_fields"),
    [
        ("id,review\n" + ROWS, None, ("id", "review")),
        ("Title\n,review\n" + ROWS, None, ("", "review")),
        ("en,hi\nyes,हाँ\n", "ar", ("en", "hi")),
        ("review\nGood; very good\nBad\n", None, ("review",)),
        ("first\ncontent\nthird\n", None, ("first",)),
        ("a,first,poem\nb,second,text\nc,third,poem\n", None, ("a", "first", "poem")),
        ("a,first,poem\nb,second,text\nc,third,poem\n", "text", ("a", "first", "poem")),
        ("name,type,size\nAda,text,\nBo,image,120\n", None, ("name", "type", "size")),
        ("#,type\n1,text\n2,image\n", None, ("#", "type")),
        (",type\na,text\nb,image\n", None, ("", "type")),
        ("n,type\n1,text\n2,image\n", None, ("n", "type")),
        ("en,hi\nwater,पानी\n\nbody,शरीर\nhouse,घर\n", None, ("en", "hi")),
        ("en,hi\r\r\nwater,पानी\r\r\ntext,पाठ\r\r\nhouse,घर\r\r\n", None, ("en", "hi")),
        ("You can call, text, or write\nRed, green, blue", None, ("You can call", "text", "or write")),
        ("id;review\n1;a,text,b\n2;c,d,e\n", None, ("id", "review")),
        ("id,review\n" + "1,a\n" * 30 + "id,text,label\n" + "2,b,pos\n" * 40, None, ("id", "review")),
        ("1\tone\n2\ttwo\n", "3", ("1", "one")),
    ],
)
def test_data_row_is_not_parsed_as_header(capture_read_error, content, field, expected_fields):
    error = capture_read_error("a.csv", content, field=field)
    assert (error.option, error.fields) == ("field", expected_fields)


@pytest.mark.parametrize(
    ("content", "field", "line_number"),
    [
        ('id,text\n1,"a\nb"\n2,one, two\n', None, 4),
        ("id,text,n\n1,one\ntwo,3\n", None, 2),
        ('Title\nid,text\n1,a\n2,"open\n3,c\n', None, 4),
        ('id\ttext\n1\ta\n2\t"b"\n3\n', None, 4),
        ('id\ttext\n1\tplain\n2\t"Unclosed\n', None, 3),
        ("1,a\n2,b\nNo comma here", "2", 3),
        ("id,text\n1,a\nid;text\n2;b\n", None, 3),
        ("id,text\n1,a\ntext,id\nb,2\n", None, 3),
        ("id,text\n1,a\ntext,label\nb,pos\n", None, 3),
        ("label,text\npos,a\nText,Label\nb,neg\n", None, 3),
        ("id,text\n1,a\nid,text,label\n2,b,pos\n", None, 3),
        ('\ufefftext,label\r\na,pos\r\n\ufeff"label","text"\r\nneg,b\r\n', None, 3),
        ("\ufefftext,label\r\na,pos\r\n\ufeffstars,review\r\nfive,b\r\n", None, 3),
    ],
)
def test_invalid_row_error_includes_line_number(capture_read_error, content, field, line_number):
    assert capture_read_error("a.csv", content, field=field).reason.startswith(f"a.csv, line {line_number}:")


@pytest.mark.parametrize(
    ("first_content", "second_content"),
    [
        ('id,text\n1,"one, two"\n', "id,text\n2,हिन्दी\n"),
        ('id,text\n1,"one, two"\n', "ID,Text\n2,हिन्दी\n"),
        ('\ufeffid,text\r\n1,"one, two"\r\n', "\ufeffid,text\r\n2,हिन्दी\r\n"),
        ("text;id\none, two;1\n", '\ufeff"text";"id"\r\n"हिन्दी";"2"\r\n'),
        ('\ufefftext\r\n"one, two"\r\n', "\ufefftext\r\nहिन्दी\r\n"),
    ],
)
def test_repeated_header_of_concatenated_file_is_skipped(read_documents, first_content, second_content):
    assert read_documents("a.csv", first_content + second_content) == DOCUMENTS


@pytest.mark.parametrize(
    ("content", "field"), [("1;Hello;3,5\n2;Good day;4,5\n", "2"), ("Hello, world\nGood, day", "1")]
)
def test_ambiguous_separator_without_header_is_rejected(capture_read_error, content, field):
    assert "separator" in capture_read_error("a.csv", content, field=field).reason


@pytest.mark.parametrize(
    ("content", "field", "expected"),
    [("ID, Text\n1, a\n", None, ("Text", ("ID", "Text"))), ("1,a\n", "2", ("2", ("1", "2")))],
)
def test_read_statistics_record_selected_and_available_fields(write_file, content, field, expected):
    corpus = open_corpus(write_file("a.csv", content), ReadOptions(field))
    assert list(corpus) == ["a"]
    assert (corpus.read_statistics.field, corpus.read_statistics.field_names) == expected


@given(
    texts=st.lists(st.text('ab ,;|\t"\\\n\u2028ह', min_size=1).filter(str.strip), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    header=st.sampled_from([["text"], ["id", "text"], ["text", "id"], ["id", "text", "lang"]]),
)
def test_csv_writer_output_is_read_unchanged(read_documents, texts, separator, quoting, header):
    file = io.StringIO()
    rows = [[text if column_name == "text" else "7" for column_name in header] for text in texts]
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([header, *rows])
    assert read_documents("a.csv", file.getvalue()) == texts


@given(st.text('a1,;\t"\n {}[]:\ufeff#', max_size=30), st.sampled_from([None, "", "a", "1", "3"]))
def test_arbitrary_content_raises_only_corpus_error(read_documents, content, field):
    for file_name in ("a.csv", "a.txt", "a.jsonl"):
        try:
            assert all(document.strip() for document in read_documents(file_name, content, field=field))
        except CorpusError as error:
            assert file_name in error.reason


@pytest.mark.parametrize(
    ("cells", "unquoted_cells"),
    [
        (["plain"] * 300 + ['"It opens', "goes on", 'and closes."', '"Whole"'], None),
        (['"a ""b"""'] * 500 + ['c "d"'], None),
        (["plain", '"Unclosed', "plain"], None),
        (['"Speech"', "plain"], ["Speech", "plain"]),
        (['"Hello"', '"He said ""hi"""'], ["Hello", 'He said "hi"']),
        (['"two\nlines"', "plain"], ["two\nlines", "plain"]),
        (['"two\nlines\twith a tab"', "plain"], ["two\nlines\twith a tab", "plain"]),
    ],
)
def test_tsv_quotes_are_literal_only_if_unbalanced(read_documents, cells, unquoted_cells):
    content = "id\ttext\n" + "".join(f"1\t{cell}\n" for cell in cells)
    assert read_documents("a.tsv", content) == (unquoted_cells or cells)


def test_quoted_cell_longer_than_one_batch_is_read_intact(read_documents):
    cell = ("word " * 200 + "\n") * 600
    assert read_documents("a.csv", f'text\n"{cell}"\n') == [cell]


@given(
    st.lists(st.sampled_from(["Hello", "You can call, text, or write", "mind, body, and soul"]), min_size=1),
    st.sampled_from([("id\ttext", "1\t", None), ("id;review", "1;", "review"), ("text", "", "text")]),
)
def test_commas_in_cells_do_not_affect_header_detection(read_documents, sentences, layout):
    header, prefix, field = layout
    content = "\n".join([header, *(prefix + sentence for sentence in sentences)])
    assert read_documents("a.csv", content, field=field) == sentences


@given(
    st.lists(
        st.sampled_from(["Hello", "One, two", "It cost 1,000", "你好,世界", "a; b", "है| और", '"No," I said']),
        min_size=1,
    ),
    st.sampled_from(["a.txt", "a.tsv", "a.csv"]),
)
def test_punctuation_does_not_split_numbered_lines(read_documents, sentences, file_name):
    content = "".join(f"{line_number}\t{sentence}\n" for line_number, sentence in enumerate(sentences, 1))
    assert read_documents(file_name, content, field="2") == sentences


@pytest.mark.parametrize(
    ("file_name", "header", "prefix", "field"), [("a.tsv", "text\n", "", None), ("a.csv", "", "LJ1|", "2")]
)
def test_quotes_and_commas_in_sentences_are_kept(read_documents, file_name, header, prefix, field):
    texts = ["Yes, sir", "Well", '"Stop", he said.']
    content = header + "".join(f"{prefix}{text}\n" for text in texts)
    assert read_documents(file_name, content, field=field) == texts


@pytest.mark.parametrize("field", ["text", "Content", "1", "2"])
@pytest.mark.parametrize(
    "content",
    [
        "Preface\n\nText\nA paragraph.\nContent\nThe last line.",
        'Yes, sir\nWell, no\n"Stop", he said.',
        "Hello\nYou can call, text, or write\nGoodbye",
        "एक वाक्य|\nदूसरा वाक्य|",
    ],
)
def test_field_option_is_ignored_for_plain_text(read_documents, content, field):
    assert read_documents("book.txt", content, field=field) == content.replace("\n\n", "\n").split("\n")


@pytest.mark.parametrize("field", ["text", "review", "2"])
@pytest.mark.parametrize("spec", ["sample:en", "sample:hi", "sample:ar"])
def test_field_option_is_ignored_for_sample_corpora(read_documents, spec, field):
    lines = list(open_corpus(spec))
    assert read_documents("book.txt", "\n".join(lines), field=field) == lines


def test_plain_text_with_header_like_first_line_is_rejected(capture_read_error):
    error = capture_read_error("book.txt", "You can call, text, or write\nGoodbye", field="text")
    assert error.reason.startswith("book.txt, line 2:")


@pytest.mark.parametrize("file_name", ["words.csv", "words.tsv", "words.txt"])
def test_single_column_keeps_row_equal_to_header(read_documents, file_name):
    documents = read_documents(file_name, "\ntext\nhello\ntext\nworld\n", field="text")
    assert documents == ["hello", "text", "world"]


def test_cell_may_exceed_default_field_size_limit(read_documents):
    assert read_documents("a.csv", 'id,text\n1,"' + "word,\n" * 30_000 + '"\n') == ["word,\n" * 30_000]
