"""Read the sentences of a CoNLL-U treebank from their `# text` comments."""

import re
from collections.abc import Iterable, Iterator

from .corpus import CorpusError, RecordBatch, batch_documents
from .decoding import BOM, iter_lines

TEXT_COMMENT = re.compile(r"#\s*text\s*=\s?(.*)")


def read_conllu(blocks: Iterable[str], source_name: str) -> Iterator[RecordBatch]:
    for sentences in batch_documents(_read_sentences(blocks, source_name)):
        yield RecordBatch(sentences, "CoNLL-U")


def _read_sentences(blocks: Iterable[str], source_name: str) -> Iterator[str]:
    sentence, is_in_token_lines = None, False
    for line_number, raw_line in enumerate(iter_lines(blocks, source_name), 1):
        line = raw_line.removeprefix(BOM)
        if match := TEXT_COMMENT.match(line):
            sentence, is_in_token_lines = match[1], False
        elif not line.strip():
            is_in_token_lines = False
        elif not line.startswith("#") and not is_in_token_lines:
            if sentence is None:
                reason = f"{source_name}, line {line_number}: a CoNLL-U sentence has no '# text =' comment"
                raise CorpusError(reason, advice="convert the file to plain text")
            yield sentence
            sentence, is_in_token_lines = None, True
    if sentence is not None:
        raise CorpusError(f"{source_name}: the last CoNLL-U sentence has no tokens, so the file is truncated")
