from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba.core import config

import bpe
from bpe.engine.runtime.threads import get_thread_count, map_in_order


def test_training_and_encoding_do_not_depend_on_thread_count(tokenizer, sample_lines, monkeypatch):
    texts = sample_lines * 20
    run_outputs = []
    for thread_count in (1, 2, 7):
        monkeypatch.setattr(config, "NUMBA_NUM_THREADS", thread_count)
        trained_tokenizer = bpe.train(texts, 2000, ties="first-seen")
        ids = np.concatenate(trained_tokenizer.encode_batch(texts)).tolist()
        run_outputs.append((trained_tokenizer, ids))
    assert run_outputs[0] == run_outputs[1] == run_outputs[2]
    expected_ids = list(map(tokenizer.encode, sample_lines))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(tokenizer.replaced().encode, sample_lines)) == expected_ids


def test_thread_count_is_one_inside_pool_that_uses_every_core(monkeypatch):
    monkeypatch.setattr(config, "NUMBA_NUM_THREADS", 3)
    assert list(map_in_order(lambda _: get_thread_count(), range(5))) == [1] * 5
    assert list(map_in_order(lambda _: get_thread_count(), range(2))) == [3] * 2
