import numpy as np
import pytest

import bpe
from probes.base.errors import InputError
from probes.corpora import ReadOptions, open_corpus
from probes.id_files import is_bin_file, iterate_documents

EOS = "<|end|>"


@pytest.mark.parametrize("template", ["{}\n<|end|>\n", "{}<|end|>\n", "<|end|>{}\n"])
@pytest.mark.parametrize(
    "options", [ReadOptions(), ReadOptions(whole_files=True), ReadOptions(document_separator="<|other|>")]
)
def test_eos_at_line_start_or_end_requires_document_separator(tmp_path, template, options):
    document = "Once.\n\nThe end."
    (path := tmp_path / "stories.txt").write_text(template.format(document) * 5)
    with pytest.raises(InputError):
        list(iterate_documents(open_corpus(path, options), EOS))
    separated_corpus = open_corpus(path, ReadOptions(document_separator=EOS))
    assert list(iterate_documents(separated_corpus, EOS)) == [document] * 5


def test_eos_inside_line_is_kept_as_text(tmp_path):
    (path := tmp_path / "a.txt").write_text(f"The token {EOS} ends a document.\n")
    assert list(iterate_documents(open_corpus(path), EOS)) == [f"The token {EOS} ends a document."]


@pytest.mark.parametrize("content", [bytes(range(256)) * 20, "किताब\n".encode() * 100], ids=len)
def test_is_bin_file_rejects_unrelated_bytes_that_are_valid_ids(tmp_path, content):
    merges = [(bytes([left]), bytes([right])) for left in range(255) for right in range(256)]
    tokenizer = bpe.from_merges(merges, "gpt2")
    assert tokenizer.id_limit == 1 << 16
    (path := tmp_path / "model.bin").write_bytes(content)
    assert not is_bin_file(path, tokenizer)
    np.array(tokenizer.encode("किताब and book\n" * 1000), "<u2").tofile(path)
    assert is_bin_file(path, tokenizer)
