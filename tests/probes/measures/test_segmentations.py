import pytest

from probes.base.errors import InputError
from probes.measures.segmentations import open_segmentations

VALID_CONTENT = "undoing\tun do ing\nकरता\tकर ता\nx-rays\tx - ray s\ncat\tcat\n"
EXPECTED_WORDS = (("undoing", {2, 4}), ("करता", {6}), ("x-rays", {1, 2, 5}), ("cat", set()))


def read_segmented_words(tmp_path, content):
    (path := tmp_path / "gold.tsv").write_bytes(content if isinstance(content, bytes) else content.encode())
    (segmentations,) = open_segmentations(path)
    return segmentations.words


@pytest.mark.parametrize(
    "content",
    [
        VALID_CONTENT,
        VALID_CONTENT.replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        VALID_CONTENT.replace("\n", "\r").encode("utf-16"),
        "Gold segmentations of 2024\n\nWord\tMorphemes\n" + VALID_CONTENT,
        "word,segmentation\n" + VALID_CONTENT.replace("\t", ",") + ",\n",
        "".join('"{}";"{}"\n'.format(*line.split("\t")) for line in VALID_CONTENT.splitlines()),
        "".join('"{}"\t"{}"\n'.format(*line.split("\t")) for line in VALID_CONTENT.splitlines()),
        "Rome report\n" + VALID_CONTENT,
        VALID_CONTENT.replace("\t", "  "),
        VALID_CONTENT.replace(" ", "\t"),
        VALID_CONTENT.replace(" ", "+"),
        VALID_CONTENT.replace(" ", " @@").replace("\n", "\t010\n"),
        VALID_CONTENT.replace("un do ing", "Un-do-ing"),
    ],
)
def test_encoding_header_and_delimiter_do_not_change_words(tmp_path, content):
    assert read_segmented_words(tmp_path, content) == EXPECTED_WORDS


@pytest.mark.parametrize(
    ("content", "error_regex"),
    [
        (VALID_CONTENT + "went\tgo ed\n", "line 5: the morphemes 'go ed' do not concatenate to 'went'"),
        ("happily\thappy ly\n" + VALID_CONTENT, "line 1"),
        (VALID_CONTENT + "dog\n", "line 5"),
        ("cats\ndogs\n", "has no line with a word"),
        ("", "has no line with a word"),
        ("café\tcaf é".encode("cp1252"), "not valid utf-8"),
    ],
    ids=lambda parameter: repr(parameter[:20]),
)
def test_invalid_segmentation_file_raises_input_error(tmp_path, content, error_regex):
    with pytest.raises(InputError, match=error_regex):
        read_segmented_words(tmp_path, content)
