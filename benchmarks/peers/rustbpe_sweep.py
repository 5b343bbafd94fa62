"""rustbpe_sweep.py CONFIG_JSON: print token counts from rustbpe and tiktoken, training once per pattern.

CONFIG_JSON contains the training and test lines, so this script does not read or split the corpora.
"""

import json
import os
import sys
from pathlib import Path

import rustbpe
import tiktoken

sweep_config = json.loads(Path(sys.argv[1]).read_bytes())
token_counts = []
for pattern_name, regex in sweep_config["patterns"].items():
    trainer = rustbpe.Tokenizer()
    trainer.train_from_iterator(iter(sweep_config["train"]), max(sweep_config["sizes"]), pattern=regex)
    ranks = {bytes(token): rank for token, rank in trainer.get_mergeable_ranks()}
    for vocab_size in sweep_config["sizes"]:
        truncated_ranks = {token: rank for token, rank in ranks.items() if rank < vocab_size}
        encoding = tiktoken.Encoding(
            pattern_name, pat_str=regex, mergeable_ranks=truncated_ranks, special_tokens={}
        )
        for corpus, lines in sweep_config["test"].items():
            batch = encoding.encode_ordinary_batch(lines, num_threads=os.cpu_count() or 1)
            token_counts.append([pattern_name, vocab_size, corpus, sum(map(len, batch))])
print(json.dumps(token_counts))
