import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import bpe
from probes.corpora import open_corpus
from tests.probes.cli.support import assert_input_error
from tests.support import BPELAB_COMMAND, run_bpelab

EDGE_CASE_BYTES = "\ufeffone\r\n\r\n  किताब\x00 <|end|>\x1b[0m\t".encode()
LARGE_INPUT_BYTES = EDGE_CASE_BYTES * 30_000


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_encode_removes_temporary_file_on_signal(signal_number, tokenizer_path, tmp_path):
    command = [*BPELAB_COMMAND, "encode", tokenizer_path, "-o", "ids.txt"]

    def reset_signal_handler():
        signal.signal(signal_number, signal.SIG_DFL)  # Under nohup, SIGHUP is inherited as ignored.

    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=reset_signal_handler) as process:
        process.stdin.write(b"word " * 100_000)  # Exceeds the pipe buffer, so blocks until it is read.
        assert list(tmp_path.iterdir())
        process.send_signal(signal_number)
        assert process.wait(60) == 128 + signal_number
    assert not list(tmp_path.iterdir())


def test_documents_option_allows_duplicate_labels(tokenizer_path):
    Path("a.txt").write_text("one")
    Path("a.jsonl").write_text('"two"')
    assert run_bpelab("add", tokenizer_path, "--special=eos=<e>", "-o", "out.json").returncode == 0
    ids = run_bpelab("encode", "out.json", "--documents", "a.txt", "a.jsonl").stdout.split()
    assert bpe.load("out.json").decode(map(int, ids)) == "one<e>two<e>"


@pytest.mark.parametrize("input_bytes", [b"", EDGE_CASE_BYTES, LARGE_INPUT_BYTES], ids=len)
def test_encode_then_decode_returns_every_byte(tokenizer_path, input_bytes):
    id_output = run_bpelab("encode", tokenizer_path, input=input_bytes).stdout
    assert list(map(int, id_output.split())) == bpe.load(tokenizer_path).encode(input_bytes.decode())
    assert run_bpelab("decode", tokenizer_path, input=id_output).stdout == input_bytes


def test_encode_and_decode_round_trip_through_npy(tokenizer_path):
    Path("in.txt").write_bytes(LARGE_INPUT_BYTES)
    run_bpelab("encode", tokenizer_path, "in.txt", "-o", "ids.npy", "--allow-special")
    ids = np.load("ids.npy")
    assert ids.dtype == np.uint16
    assert ids.tolist() == bpe.load(tokenizer_path).encode(LARGE_INPUT_BYTES.decode(), allow_special=True)
    assert run_bpelab("decode", tokenizer_path, "ids.npy").stdout == LARGE_INPUT_BYTES


@pytest.mark.parametrize(
    "id_bytes", [b"[104, 105]", b'{\n "ids": [\n  104,\n  105\n ]\n}\n', "104\r\n105\r\n".encode("utf-16")]
)
def test_decode_accepts_common_id_formats(tokenizer_path, id_bytes):
    assert run_bpelab("decode", tokenizer_path, input=id_bytes).stdout == b"hi"


def test_invalid_input_exits_2_with_one_line_error(tokenizer_path):
    assert_input_error(run_bpelab("decode", tokenizer_path, input=b"104 999"), "id 999")
    assert_input_error(run_bpelab("decode", tokenizer_path, input=b"104 1.5"), "'1.5'")
    assert_input_error(run_bpelab("decode", tokenizer_path, input=b"1_0"), "'1_0'")
    assert_input_error(run_bpelab("train", "sample:en", "--vocab-size", 300, "-o", "-"), "must be a file")
    assert_input_error(run_bpelab("encode", tokenizer_path, input=b"caf\xe9 "), "not UTF-8")
    assert_input_error(run_bpelab("encode", tokenizer_path, "missing.txt"), "No such file")


def test_encode_prints_no_error_on_broken_pipe(tokenizer_path):
    Path("long.txt").write_bytes(LARGE_INPUT_BYTES)
    command = [*BPELAB_COMMAND, "encode", tokenizer_path, "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_documents_end_with_eos_in_npy_and_bin(tokenizer_path):
    Path("a.csv").write_text("id,text\n1,one <|end|>\n2,\n3,दो\n", "utf-8")
    for file_name in ("ids.npy", "ids.bin"):
        run_bpelab("encode", tokenizer_path, "--documents", "a.csv", "sample:hi", "-o", file_name)
    documents, tokenizer = ["one <|end|>", "दो", *open_corpus("sample:hi")], bpe.load(tokenizer_path)
    expected_ids = [token_id for document in documents for token_id in [*tokenizer.encode(document), 400]]
    assert np.load("ids.npy").tolist() == np.fromfile("ids.bin", np.uint16).tolist() == expected_ids
    decoded_text = run_bpelab("decode", tokenizer_path, "ids.bin").stdout.decode()
    assert decoded_text == "<|end|>".join([*documents, ""])
    process = run_bpelab("encode", tokenizer_path, "--documents", "ids.bin", "-o", "ids.bin")
    assert_input_error(process, "also an input")
    assert_input_error(run_bpelab("encode", tokenizer_path, "a.csv", "a.csv"), "--documents")
    assert json.loads(run_bpelab("encode", tokenizer_path, "--json", input=b"hi").stdout) == {
        "ids": [104, 105]
    }


def test_documents_option_requires_eos_token():
    bpe.train([], 256).save("a.json")
    assert_input_error(run_bpelab("encode", "a.json", "--documents", input=b"hi"), "no EOS")
    process = run_bpelab("add", "a.json", "--special=eos=<e>", "--word=oz", "--token=the", "-o", "b.json")
    changed_line_count = sum("the" in line for line in open_corpus("sample:en"))
    assert f"{changed_line_count} of the 234 lines of the English sample" in process.stderr.decode()
    assert (
        run_bpelab("encode", "b.json", "--documents", input=b"ozo oz").stdout == b"111 122 111 32 258 256\n"
    )


def test_document_separator_gives_one_eos_per_document(tokenizer_path):
    Path("stories.txt").write_text("Once.\n\nThe end.\n<|end|>\n" * 5)
    assert run_bpelab("encode", tokenizer_path, "--documents", "stories.txt", "-o", "ids.npy").returncode == 2
    assert not Path("ids.npy").exists()
    separator_option = "--document-separator=<|end|>"
    ids = run_bpelab("encode", tokenizer_path, "--documents", "stories.txt", separator_option).stdout.split()
    assert ids.count(b"400") == 5
    run_bpelab("train", "stories.txt", separator_option, "--vocab-size=300", "-o", "stories.json")
    assert b".\n\n" in bpe.load("stories.json").vocab
