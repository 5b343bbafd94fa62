import copy
import pickle

import pytest

import bpe
from tests.support import ROOT


def test_tokenizer_is_immutable_and_compares_by_value(tokenizer):
    with pytest.raises(AttributeError):
        tokenizer.vocabulary = None
    tokenizer.merges.clear()
    assert len(tokenizer.merges) == 744
    assert copy.deepcopy(tokenizer) == tokenizer != tokenizer.truncated(999)
    assert tokenizer.truncated(10**6) == tokenizer


def test_save_and_pickle_round_trip_all_fields(tokenizer_with_roles, tmp_path):
    original_tokenizer = tokenizer_with_roles.with_tokens(["%41"]).replaced(normalizer="NFC", prefix_space=0)
    original_tokenizer.save(tmp_path / "original.json")
    unpickled_tokenizer = pickle.loads(pickle.dumps(original_tokenizer))
    for loaded_tokenizer in (bpe.load(tmp_path / "original.json"), unpickled_tokenizer):
        assert loaded_tokenizer == original_tokenizer
        restored_ids, _ = loaded_tokenizer.encode_padded(["e\u0301%41"])
        assert restored_ids.tolist() == original_tokenizer.encode_padded(["é%41"])[0].tolist()


def test_version_1_tokenizer_and_counts_pickles_load():
    data_directory = ROOT / "tests" / "data"
    tokenizer = pickle.loads((data_directory / "tokenizer-v1.pickle").read_bytes())
    assert tokenizer == bpe.load(data_directory / "saved-v1.json")
    counts = pickle.loads((data_directory / "counts-v1.pickle").read_bytes())
    text = "to be or not to be किताब"
    assert counts + counts == bpe.count_chunks([text, text], "gpt2+marks")
    assert bpe.train(counts, 300) == bpe.train(text, 300, "gpt2+marks")


def test_decode_stream_yields_only_complete_characters():
    tokenizer = bpe.train([], 256)
    assert list(bpe.decode_stream(tokenizer, tokenizer.encode("aक😀"))) == ["a", "क", "😀"]
