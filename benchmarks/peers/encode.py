"""encode.py LIBRARY TOKENIZER_JSON TEXTS_JSON: print the median times, cold and warm, and the ids.

Cold is a new tokenizer's first batch. Warm is the same batch again, which a library may have cached.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import gigatoken
import tokenizers

library, path, texts_path = sys.argv[1:]
seconds_by_cache_state = {"cold": [], "warm": []}
for _ in range(6):
    is_gigatoken = library == "gigatoken"
    tokenizer = gigatoken.Tokenizer(path) if is_gigatoken else tokenizers.Tokenizer.from_file(path).compile()
    for seconds in seconds_by_cache_state.values():
        texts = json.loads(Path(texts_path).read_bytes())
        start_time = time.perf_counter()
        batch = tokenizer.encode_batch(texts)
        seconds.append(time.perf_counter() - start_time)
ids = batch.to_list() if is_gigatoken else [list(encoding.ids) for encoding in batch]
medians = {state: statistics.median(seconds[1:]) for state, seconds in seconds_by_cache_state.items()}
print(json.dumps({"ids": ids} | medians))
