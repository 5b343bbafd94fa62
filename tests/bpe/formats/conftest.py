import json
import os
import random

import pytest
import tokenizers

import bpe
from probes.checks.random_text import generate_random_texts
from tests.support import read_nonblank_lines


@pytest.fixture(scope="session")
def edge_case_texts(edge_case_strings):
    return [*edge_case_strings, *generate_random_texts(2000, seed=1)]


@pytest.fixture(scope="session")
def corpus_lines(shared_data):
    """Return every line of every corpus file in CI, and otherwise a seeded sample of each file."""
    corpora = [read_nonblank_lines(path) for path in sorted((shared_data / "corpus").glob("*.txt"))]
    assert len(corpora) == 10
    if not os.environ.get("CI"):
        corpora = [random.Random(0).sample(lines, 60) for lines in corpora]
    return [line for lines in corpora for line in lines]


@pytest.fixture(scope="session")
def trained_tokenizer(sample_lines):
    return bpe.train(sample_lines, 700, "cl100k")


@pytest.fixture(scope="session")
def huggingface_json(sample_lines, edge_case_texts):
    """Return a tokenizer.json trained by tokenizers. Its merges span chunks, so a wrong split changes ids."""
    reference_tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    byte_level = tokenizers.pre_tokenizers.ByteLevel
    reference_tokenizer.pre_tokenizer = byte_level(add_prefix_space=False, use_regex=False)
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=900, initial_alphabet=byte_level.alphabet(), show_progress=False
    )
    reference_tokenizer.train_from_iterator([*sample_lines[::10], *edge_case_texts[:600]], trainer)
    reference_tokenizer.pre_tokenizer = byte_level(add_prefix_space=False)
    return reference_tokenizer.to_str()


@pytest.fixture
def tokenizer_json(huggingface_json):
    return json.loads(huggingface_json)


@pytest.fixture
def write_file(tmp_path):
    def write_temporary_file(content, filename="tokenizer.json"):
        path = tmp_path / filename
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return write_temporary_file


@pytest.fixture(scope="session")
def assert_same_ids():
    """Return a function that asserts that a tokenizer's ids equal those of a library's tokenizer."""

    def compare_ids(tokenizer, reference_tokenizer, texts):
        for start in range(0, len(texts), 5000):
            batch = texts[start : start + 5000]
            if isinstance(reference_tokenizer, tokenizers.Tokenizer):
                encodings = reference_tokenizer.encode_batch_fast(batch, add_special_tokens=False)
                expected_batch = [encoding.ids for encoding in encodings]
            else:
                expected_batch = [reference_tokenizer.encode(text, allowed_special="all") for text in batch]
            actual_batch = tokenizer.encode_batch(batch, allow_special=True)
            for text, ids, expected_ids in zip(batch, actual_batch, expected_batch, strict=True):
                assert ids.tolist() == expected_ids, text

    return compare_ids
