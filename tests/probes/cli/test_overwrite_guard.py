import json
from pathlib import Path

import numpy as np
import pytest

import bpe
from tests.probes.cli.support import assert_input_error
from tests.support import run_bpelab

USER_DATA = b"id,review\n1,Good tea\n2,Cold water!\n"
TRAIN_ARGUMENTS = ("train", "sample:en", "--vocab-size=260")
COMPARE_ARGUMENTS = ("compare", "sample:en", "--vocab-size=260")
# Command lines whose last argument is the output path.
COMMANDS = [
    (*TRAIN_ARGUMENTS, "-o", "a1.txt"),
    ("add", "base.json", "--token=hello", "-o", "out.json"),
    (*COMPARE_ARGUMENTS, "--csv", "reviews.csv"),
    (*COMPARE_ARGUMENTS, "--html", "out.html"),
    (*COMPARE_ARGUMENTS, "--chart", "out.svg"),
    ("show", "base.json", "hi", "--html", "out.html"),
    ("probe", "base.json", "--html", "out.html"),
    *(("encode", "base.json", "text.txt", "-o", f"ids.{suffix}") for suffix in ("txt", "json", "npy", "bin")),
]


@pytest.fixture(autouse=True)
def create_input_files(temporary_working_directory):
    bpe.train("hello there", 260, special_tokens={"eos": "<|endoftext|>"}).save("base.json")
    Path("text.txt").write_text("hello there")


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: f"{command[0]}-{command[-1]}")
def test_command_overwrites_own_output_but_user_file_only_with_force(command):
    output_path = Path(command[-1])
    output_path.write_bytes(USER_DATA)
    assert run_bpelab(*command).returncode == 2
    assert output_path.read_bytes() == USER_DATA
    assert run_bpelab(*command, "--force").returncode == 0
    assert output_path.read_bytes() != USER_DATA
    assert run_bpelab(*command).returncode == 0


def test_output_of_other_format_is_not_overwritten():
    assert run_bpelab(*TRAIN_ARGUMENTS, "-o", "other.json").returncode == 0
    assert run_bpelab("encode", "base.json", "text.txt", "-o", "other.json").returncode == 2
    assert run_bpelab("decode", "base.json", "-o", "text.txt", input=b"104").returncode == 2
    assert bpe.load("other.json").vocab_size == 260
    assert Path("text.txt").read_text() == "hello there"


def test_encode_does_not_overwrite_unrelated_bin_file():
    weight_bytes = np.random.default_rng(0).normal(size=1000).astype(np.float32).tobytes()
    Path("model.bin").write_bytes(weight_bytes)
    assert run_bpelab("encode", "base.json", "text.txt", "-o", "model.bin").returncode == 2
    assert Path("model.bin").read_bytes() == weight_bytes


@pytest.mark.parametrize("corpus_spec", ["*.txt", "all=./**/*.txt"])
def test_output_matching_input_glob_is_rejected(corpus_spec):
    assert run_bpelab("encode", "base.json", "--documents", corpus_spec, "-o", "ids.txt").returncode == 2
    assert not Path("ids.txt").exists()
    assert run_bpelab("encode", "base.json", "--documents", corpus_spec, "-o", "ids.npy").returncode == 0


def test_force_does_not_overwrite_input_file():
    process = run_bpelab("train", "text.txt", "--vocab-size=260", "-o", "text.txt", "--force")
    assert process.returncode == 2
    assert Path("text.txt").read_text() == "hello there"


def test_encode_selects_output_format_by_extension():
    expected_ids = bpe.load("base.json").encode("hello there")
    assert run_bpelab("encode", "base.json", "text.txt", "-o", "ids.npz").returncode == 2
    assert not Path("ids.npz").exists()
    run_bpelab("encode", "base.json", "text.txt", "-o", "ids.json")
    assert json.loads(Path("ids.json").read_text()) == {"ids": expected_ids}
    assert b"uint16" in run_bpelab("encode", "base.json", "text.txt", "-o", "ids.bin").stderr


def test_output_inside_input_directory_is_rejected():
    Path("corpus/nested").mkdir(parents=True)
    Path("corpus/a.txt").write_text("some text")
    for output_path in ("corpus/out.json", "corpus/nested/../nested/out.json"):
        process = run_bpelab("train", "corpus", "--vocab-size=260", "-o", output_path, "--force")
        assert process.returncode == 2
        assert not Path(output_path).exists()


def test_output_equal_to_input_is_rejected(tokenizer_path):
    text_path = Path("text.txt")
    text_path.write_text("some text")
    original_bytes = tokenizer_path.read_bytes()
    assert_input_error(run_bpelab("train", text_path, "--vocab-size", 300, "-o", text_path), "also an input")
    assert_input_error(run_bpelab("encode", tokenizer_path, text_path, "-o", text_path), "also an input")
    assert_input_error(run_bpelab("encode", tokenizer_path, text_path, "-o", tokenizer_path), "also an input")
    assert (text_path.read_text(), tokenizer_path.read_bytes()) == ("some text", original_bytes)


def test_output_equal_to_tokenizer_settings_is_rejected(tokenizer_path):
    rank_path, settings_path = bpe.export(tokenizer_path, "tiktoken", "ranks.tiktoken")
    assert_input_error(run_bpelab("encode", rank_path, "-o", settings_path), "also an input")
    assert bpe.load(rank_path).encode("hi") == [104, 105]
