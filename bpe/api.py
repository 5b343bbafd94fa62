"""The public names of the package. `bpe` imports this module when one of them is first used."""

from bpe import limits, minimal, rules
from bpe.added import ROLES, AddedToken
from bpe.analysis.pattern_coverage import uncovered_text
from bpe.counts import ChunkCounts, count_chunks
from bpe.engine.training.tie_breaking import TIE_RULES
from bpe.errors import BPEError, FormatError, PatternError, TextError, VocabularyError
from bpe.explain import chunks, floors, merge_steps, offsets
from bpe.formats.dialects.regex_compatibility import split_disagreement
from bpe.loading import export, from_huggingface, from_tiktoken, load, load_with_original
from bpe.patterns import PATTERN_NAMES, PATTERNS, Pattern, find_pattern_name, resolve_stages, with_marks
from bpe.pretokenization.stages import automaton_of, split
from bpe.tokenizer import Tokenizer, decode_stream, encode_stream
from bpe.trainer import Merge, from_merges, train, train_with_parity
from bpe.vocabulary import Vocabulary

__all__ = [
    "PATTERNS",
    "PATTERN_NAMES",
    "ROLES",
    "TIE_RULES",
    "AddedToken",
    "BPEError",
    "ChunkCounts",
    "FormatError",
    "Merge",
    "Pattern",
    "PatternError",
    "TextError",
    "Tokenizer",
    "Vocabulary",
    "VocabularyError",
    "automaton_of",
    "chunks",
    "count_chunks",
    "decode_stream",
    "encode_stream",
    "export",
    "find_pattern_name",
    "floors",
    "from_huggingface",
    "from_merges",
    "from_tiktoken",
    "limits",
    "load",
    "load_with_original",
    "merge_steps",
    "minimal",
    "offsets",
    "resolve_stages",
    "rules",
    "split",
    "split_disagreement",
    "train",
    "train_with_parity",
    "uncovered_text",
    "with_marks",
]
