"""Group texts into batches, and process the batches on a thread pool."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

from numba.core import config

from bpe.batches import make_text_type_error, reject_data_frame
from bpe.engine.runtime import buffer_sizes

FULL_POOL_PREFIX = "bpe-full-pool"


def iter_batches(texts: str | Iterable[str]) -> Iterator[list[str]]:
    """Group `texts` into batches of enough characters to amortize the overhead of a kernel call."""
    reject_data_frame(texts)
    if not isinstance(texts, Iterable):
        raise make_text_type_error(texts)
    batch_length = buffer_sizes.TEXT_BATCH_CHARACTERS
    if isinstance(texts, list) and len(texts) < batch_length // 8:
        # A small input gets smaller batches, so that no thread is idle while the last batches run.
        total_length = sum(len(text) for text in texts if isinstance(text, str))
        balanced_length = total_length // (4 * get_thread_count())
        batch_length = min(batch_length, max(batch_length // 4, balanced_length))

    batch: list[str] = []
    remaining_length = batch_length
    for text in [texts] if isinstance(texts, str | bytes) else texts:
        if not isinstance(text, str):
            raise make_text_type_error(text)
        batch.append(text)
        remaining_length -= len(text) + 1
        if remaining_length <= 0:
            yield batch
            batch, remaining_length = [], batch_length
    if batch:
        yield batch


def get_thread_count() -> int:
    """Return NUMBA_NUM_THREADS, or 1 if the current thread belongs to a pool that uses every core."""
    is_pool_worker = threading.current_thread().name.startswith(FULL_POOL_PREFIX)
    return 1 if is_pool_worker else int(vars(config)["NUMBA_NUM_THREADS"])


def map_in_order[T, U](function: Callable[[T], U], inputs: Iterable[T]) -> Iterator[U]:
    """Map `function` over `inputs` on a thread pool, in order, with at most two pending tasks per thread."""
    thread_count = get_thread_count()
    inputs = iter(inputs)
    initial_inputs = list(islice(inputs, thread_count))
    if len(initial_inputs) < 2:
        yield from map(function, chain(initial_inputs, inputs))
        return
    thread_name_prefix = FULL_POOL_PREFIX if len(initial_inputs) == thread_count else ""
    with ThreadPoolExecutor(thread_count, thread_name_prefix) as pool:
        yield from pool.map(function, chain(initial_inputs, inputs), buffersize=2 * thread_count)
