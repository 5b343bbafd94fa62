import base64
import socket

import pytest
from tiktoken import registry
from tiktoken.load import load_tiktoken_bpe

import bpe
from bpe.formats.tiktoken import reader


@pytest.fixture
def tekken_document():
    return {
        "config": {"pattern": r"\S+|\s+", "default_num_special_tokens": 5, "default_vocab_size": 261},
        "vocab": [
            {"rank": byte, "token_bytes": base64.b64encode(bytes([byte])).decode()} for byte in range(256)
        ],
        "special_tokens": [
            {"rank": 2, "token_str": "</s>"},
            {"rank": 1, "token_str": "<s>"},
            {"rank": 0, "token_str": "<unk>"},
        ],
    }


def test_tekken_special_token_ids_equal_ranks(tekken_document, write_file):
    tokenizer = bpe.load(write_file(tekken_document, "tekken.json"))
    assert tokenizer.encode("<unk><s></s><SPECIAL_4>a", allow_special=True) == [0, 1, 2, 4, 5 + ord("a")]


def test_tekken_directory_exports_chat_template(tekken_document, write_file, tmp_path):
    from transformers import AutoTokenizer

    write_file(tekken_document, "tekken.json")
    write_file(b"<s>{{ messages[0].content }}", "chat_template.jinja")
    bpe.export(tmp_path, "huggingface", tmp_path / "export")
    exported_tokenizer = AutoTokenizer.from_pretrained(tmp_path / "export")
    messages = [{"role": "user", "content": "Hi"}]
    assert exported_tokenizer.apply_chat_template(messages, tokenize=False) == "<s>Hi"


@pytest.mark.parametrize(
    "overrides",
    [{"config": {}}, {"special_tokens": ["<s>"]}, {"vocab": [{"rank": 0, "token_bytes": "a"}] * 256}],
)
def test_malformed_tekken_file_is_rejected(overrides, tekken_document, write_file):
    with pytest.raises(bpe.FormatError, match="malformed"):
        bpe.load(write_file(tekken_document | overrides, "tekken.json"))


@pytest.mark.parametrize(
    ("is_listening", "expected_message"), [(True, "timeout after"), (False, "ConnectionError")]
)
def test_download_error_includes_cause(is_listening, expected_message, monkeypatch):
    reader.list_encoding_names()  # Populates tiktoken's registry.
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if is_listening:  # The connection succeeds, and the request is never answered.
            server.listen()
            monkeypatch.setattr(reader, "DOWNLOAD_TIMEOUT_SECONDS", 0.5)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/ranks"
        monkeypatch.setitem(registry.ENCODING_CONSTRUCTORS, "mock_base", lambda: load_tiktoken_bpe(url))
        with pytest.raises(OSError, match=expected_message):
            bpe.load("mock_base")
