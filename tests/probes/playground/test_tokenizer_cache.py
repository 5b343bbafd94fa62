"""Tests of the corpus store, the tokenizer caches, and request cancellation."""

import asyncio
import gzip
import json
import shlex
from contextvars import copy_context
from itertools import chain
from threading import Event

import pytest

import bpe
from probes.base.errors import TrainingCanceledError
from probes.corpora import CorpusError, ReadOptions, open_corpus
from probes.playground import json_responses, limits
from probes.playground.corpus_store import CorpusStore, find_common_options
from probes.playground.pattern_check_process import check_pattern_in_subprocess
from probes.playground.server import create_app
from probes.playground.tokenizer_cache import TokenizerCache, cancel_event_var
from probes.playground.tokenizer_choices import VariantChoice

BACKREFERENCE_PATTERN = r"(%)\1|\p{L}+|[\s\S]"  # Only the `regex` engine can match it.


@pytest.fixture
def corpus_store():
    return CorpusStore([], ReadOptions())


@pytest.fixture
def tokenizer_cache(corpus_store):
    return TokenizerCache(corpus_store)


def test_reuploading_file_name_invalidates_cached_tokenizer(corpus_store, tokenizer_cache):
    for word in ("cat", "dog"):
        text = "".join(f"{word} {'!' * length}\n" for length in range(20))
        entries = corpus_store.get_entries([corpus_store.add_file("directory/words.txt", text.encode())])
        assert entries[0].corpus.label == "words"
        tokenizer = tokenizer_cache.get_tokenizer(VariantChoice.from_pattern("A", "gpt2"), entries, 512)
        assert tokenizer.tokens(word) == [word.encode()]


@pytest.mark.parametrize(
    ("file_name", "file_bytes", "encoding", "expected_options"),
    [
        ("plain.txt", b"one line\nanother\n", "", ReadOptions(field="b")),
        ("same.csv", b"b,c\nword,1\n", "cp1252", ReadOptions(field="b", encoding="cp1252")),
        ("default.csv", b"text,b\nword,other\n", "", None),
    ],
)
def test_find_common_options_reproduces_uploaded_files(
    corpus_store, file_name, file_bytes, encoding, expected_options
):
    table_bytes = "text,b\none,café\n".encode(encoding or "utf-8")
    table_key = corpus_store.add_file("table.csv", table_bytes, "b", encoding)
    other_key = corpus_store.add_file(file_name, file_bytes, "b" if encoding else "")
    assert find_common_options(corpus_store.get_entries(["en", other_key, table_key])) == expected_options


def test_find_common_options_reproduces_command_line_corpus(tmp_path):
    (tmp_path / "input.txt").write_text("café\n", "utf-8")
    corpus_store = CorpusStore([open_corpus(tmp_path / "input.txt")], ReadOptions())
    command_line_key = next(iter(corpus_store.entries))
    table_key = corpus_store.add_file("table.csv", b"text,b\none,two\n", "b")
    legacy_key = corpus_store.add_file("legacy.txt", "é".encode("cp1252"), encoding="cp1252")
    common_options = find_common_options(corpus_store.get_entries([command_line_key, table_key]))
    assert common_options == ReadOptions(field="b")
    assert find_common_options(corpus_store.get_entries([command_line_key, legacy_key])) is None


def test_invalid_field_leaves_dropped_file_unchanged(corpus_store):
    corpus_key = corpus_store.add_file("table.csv", b"text,b\none,two\n")
    with pytest.raises(CorpusError) as error_info:
        corpus_store.select_field(corpus_key, "missing")
    assert (error_info.value.option, error_info.value.fields) == ("field", ("text", "b"))
    assert list(corpus_store.entries[corpus_key].corpus) == ["one"]


def test_from_pattern_raises_same_error_as_with_marks():
    pattern = r"\p{L}+|[\P{L}\d]+"
    with pytest.raises(bpe.PatternError) as expected_error:
        bpe.with_marks(pattern)
    with pytest.raises(bpe.PatternError) as actual_error:
        VariantChoice.from_pattern("B", pattern, has_marks=True)
    assert actual_error.value.args == expected_error.value.args


def test_default_text_matches_script_of_example_word():
    hindi_cache = TokenizerCache(CorpusStore([open_corpus("sample:hi")], ReadOptions()))
    assert json_responses.select_default_text(hindi_cache) == json_responses.EXAMPLES["Hindi"]


def test_store_enforces_dropped_file_limits(corpus_store):
    with pytest.raises(CorpusError, match="over 20 MB"):
        corpus_store.add_file("compressed.txt.gz", gzip.compress((b"a" * 1000 + b"\n") * 21_000))
    for index in range(limits.MAX_UPLOAD_COUNT):
        corpus_store.add_file(f"{index}.txt", b"text")
    with pytest.raises(CorpusError, match="limit is 8 files"):
        corpus_store.add_file("extra.txt", b"text")
    with pytest.raises(CorpusError, match="'hi'"):
        corpus_store.remove_file("hi")


def test_vocab_size_change_does_not_retrain_and_cache_is_bounded(corpus_store, tokenizer_cache):
    entries = corpus_store.get_entries(["en"])
    for vocab_size in limits.VOCAB_SIZES:
        tokenizer_cache.get_tokenizer(VariantChoice.from_pattern("A", "gpt2"), entries, vocab_size)
    assert tokenizer_cache.get_trained_tokenizer.cache_info().misses == 1
    for length in range(1, limits.MAX_CACHED_TOKENIZERS + 2):
        tokenizer_cache.get_trained_tokenizer(f".{{1,{length}}}", entries)
    assert tokenizer_cache.get_trained_tokenizer.cache_info().currsize == limits.MAX_CACHED_TOKENIZERS


def test_backreference_pattern_trains_same_tokenizer_as_bpe_train(corpus_store, tokenizer_cache):
    entries = corpus_store.get_entries(corpus_store.entries)
    training_documents = list(chain(*tokenizer_cache.get_split(entries).training.values()))
    assert bpe.automaton_of(BACKREFERENCE_PATTERN) is None
    expected_tokenizer = bpe.train(training_documents, 2048, BACKREFERENCE_PATTERN)
    assert tokenizer_cache.get_truncated_tokenizer(BACKREFERENCE_PATTERN, entries, 2048) == expected_tokenizer


def test_preset_and_pretrained_tokenizer_with_same_name_are_distinct(corpus_store, tokenizer_cache):
    tokenizer_cache.load = lambda _: bpe.train("pretrained text", 260)
    choices = [VariantChoice("gpt2", "gpt2", is_pretrained=True), VariantChoice.from_pattern("B", "gpt2")]
    comparison = tokenizer_cache.compare_variants(choices, corpus_store.get_entries(["en"]), [256])
    assert [row.pattern for row in comparison.rows] == ["gpt2", "gpt2 pattern"]
    assert f"--pattern={bpe.PATTERNS['gpt2']}" in shlex.split(comparison.command)


@pytest.mark.parametrize("pattern", ["gpt2", BACKREFERENCE_PATTERN])
def test_canceled_training_stops_and_is_not_cached(corpus_store, tokenizer_cache, pattern):
    entries, cancel_event, context = corpus_store.get_entries(["en"]), Event(), copy_context()
    cancel_event.set()
    context.run(cancel_event_var.set, cancel_event)
    with pytest.raises(TrainingCanceledError):
        context.run(tokenizer_cache.get_trained_tokenizer, pattern, entries)
    assert isinstance(tokenizer_cache.get_trained_tokenizer(pattern, entries), bpe.Tokenizer)


def test_superseded_requests_are_skipped(tokenizer_cache, monkeypatch):
    started_requests, started_event = [], Event()

    def mock_train_variants(settings):
        started_requests.append(settings.request_json)
        started_event.set()
        return {"stopped": settings.request_json == "first" and cancel_event_var.get().wait(30)}

    monkeypatch.setattr(json_responses, "train_variants", mock_train_variants)
    app = create_app(tokenizer_cache)

    async def send_request(request_name, disconnect_event):
        messages = [{"type": "http.request", "body": json.dumps(request_name).encode()}]

        async def receive_message():
            if messages:
                return messages.pop()
            await disconnect_event.wait()
            return {"type": "http.disconnect"}

        async def discard_message(_):
            pass

        scope = {"type": "http", "method": "POST", "path": "/api/train", "headers": [(b"host", b"localhost")]}
        await app(scope, receive_message, discard_message)

    async def send_overlapping_requests():
        disconnect_event = asyncio.Event()
        requests = [send_request(name, disconnect_event) for name in ("first", "second", "third")]
        superseded_tasks = list(map(asyncio.create_task, requests))
        await asyncio.to_thread(started_event.wait)
        disconnect_event.set()
        await asyncio.gather(*superseded_tasks)
        await send_request("disconnected", disconnect_event)
        await send_request("last", asyncio.Event())

    asyncio.run(send_overlapping_requests())
    assert started_requests == ["first", "last"]


def test_check_pattern_in_subprocess_fails_on_timeout(monkeypatch):
    monkeypatch.setattr(limits, "CHECK_TIMEOUT_SECONDS", 0)
    assert asyncio.run(check_pattern_in_subprocess("gpt2"))["passed"] is False
