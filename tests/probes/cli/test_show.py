import json
from pathlib import Path

import pytest

import bpe
from tests.support import run_bpelab


def test_show_prints_json_and_writes_html():
    bpe.train("ab ab", 257).with_special_tokens(["<s>"]).save("tokenizer.json")
    options = ["--json", "--html", "out.html", "--allow-special", "--pattern", "none"]
    process = run_bpelab("show", "tokenizer.json", "tokenizer.json", "ab ab<s>", *options)
    first_layout, second_layout = json.loads(process.stdout)["tokenizers"]
    assert first_layout["ids"] == second_layout["ids"] == [256, 32, 256, 257]
    assert first_layout["chunks"] == ["ab ab", "<s>"]
    assert "id 256, bytes 61 62" in Path("out.html").read_text("utf-8")


def test_show_html_does_not_overwrite_tokenizer():
    bpe.train("ab ab", 257).save("tokenizer.json")
    process = run_bpelab("show", "tokenizer.json", "ab", "--html", "tokenizer.json")
    assert process.returncode == 2 and bpe.load("tokenizer.json").vocab_size == 257


@pytest.mark.parametrize(("text", "has_note"), [("ab", False), ("a كتاب", True)])
def test_show_prints_direction_note_only_for_rtl_text(text, has_note):
    bpe.train("ab ab", 257).save("tokenizer.json")
    assert (b"from left to right" in run_bpelab("show", "tokenizer.json", text).stderr) == has_note
