"""rustbpe_train.py REGEX SIZE OUTPUT CORPUS...: the equivalent of `bpelab train`, using rustbpe."""

import json
import sys
from pathlib import Path

import rustbpe

regex, vocab_size, output_path, *corpus_paths = sys.argv[1:]
lines = (line for path in corpus_paths for line in Path(path).open(encoding="utf-8") if line.strip())  # noqa: SIM115
tokenizer = rustbpe.Tokenizer()
tokenizer.train_from_iterator(lines, int(vocab_size), pattern=regex)
ranks = {bytes(token).hex(): rank for token, rank in tokenizer.get_mergeable_ranks()}
Path(output_path).write_text(json.dumps(ranks))
