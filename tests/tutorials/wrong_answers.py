"""Wrong answers, each made by editing a solution, with the expected hint."""

from typing import NamedTuple

import bpe
from tests.tutorials.answer_files import read_solution


class WrongAnswer(NamedTuple):
    exercise_name: str
    old_code: str | None  # The substring of the solution to replace. If None, `new_code` is appended.
    new_code: str
    expected_hint: str | None  # A keyword that identifies the hint. If None, there must be no hint.
    expected_message: str = ""  # Part of the message, such as the shrunk case.


def build_selection_edit(key_expression):
    """Return an edit that makes the textbook trainer merge the pair with the lowest `key_expression`."""
    old_code = "chunks = [merge("
    return old_code, f"best_pair = min(candidates, key=lambda pair: ({key_expression})); {old_code}"


TO_TOKENS_EXPRESSION = '[bytes([byte]) for byte in chunk.encode("utf-8")]'
PAIR_LOOP = "for tokens in chunks for pair in pairwise(tokens))"
CHUNK_LOOP = "for text in texts for chunk in split(text, pattern)"
GPT2_EXPRESSION = "__import__('bpe').PATTERNS['gpt2']"
LOWEST_RANK_MERGE = "merge(tokens, min(ranked_pairs, key=ranks.__getitem__))"
LOOKAHEAD = r"(?=(?:\p{N}{3})*(?!\p{N}))"
FUSED_MARKS_EXPRESSION = r'regex.findall(r"\p{L}(\p{M}+)", text)'
LOST_TEXT_EXPRESSION = 'regex.sub(pattern, "", text)'
REJECTION_CONDITION = r'regex.match(r"\p{M}", token_text) and regex.search(r"\p{L}", token_text)'
BYTE_COUNT_EXPRESSION = 'sum(len(document.encode("utf-8")) for document in documents)'
SEGMENTS_EXPRESSION = "[segment for segment in segments if segment not in special_tokens]"

TEXTBOOK_TRAINER_CODE = read_solution("textbook.py")
MERGE_FIRST_ONLY_CODE = """
def merge(tokens, pair):
    for i in range(len(tokens) - 1):
        if (tokens[i], tokens[i + 1]) == pair:
            return tokens[:i] + [pair[0] + pair[1]] + tokens[i + 2 :]
    return tokens
"""
MERGE_DROPS_LAST_TOKEN_CODE = """
def merge(tokens, pair):
    merged_tokens, i = [], 0
    while i < len(tokens) - 1:
        is_match = (tokens[i], tokens[i + 1]) == pair
        merged_tokens.append(tokens[i] + tokens[i + 1] if is_match else tokens[i])
        i += 1 + is_match
    return merged_tokens
"""
RIGHTMOST_OCCURRENCE_CODE = """
def encode_chunk(chunk, ranks):
    tokens = to_tokens(chunk)
    while ranked_pairs := [(ranks[pair], -i) for i, pair in enumerate(pairwise(tokens)) if pair in ranks]:
        i = -min(ranked_pairs)[1]
        tokens[i : i + 2] = [tokens[i] + tokens[i + 1]]
    return tokens
"""
FIXED_PASS_TEMPLATE = """
def shrink(text, fails):
    for _ in range({}):
        i = 0
        while i < len(text):
            if fails(text[:i] + text[i + 1 :]):
                text = text[:i] + text[i + 1 :]
            else:
                i += 1
    return text
"""
IGNORES_SUFFIX_CODE = """
def lost_text(text, pattern):
    unmatched_text, end = "", 0
    for match in regex.finditer(pattern, text):
        unmatched_text, end = unmatched_text + text[end : match.start()], match.end()
    return unmatched_text
"""
RECOUNTS_DISTINCT_CHUNKS_CODE = """
            chunks[chunk_id] = merge(chunks[chunk_id], best_pair)
        pair_counts.clear()
        for chunk_id in range(len(chunks)):
"""
MEAN_OF_RATIOS_CODE = """
compute_ratio = bits_per_byte
def bits_per_byte(probabilities, documents):
    return sum(compute_ratio([row], [text]) for row, text in zip(probabilities, documents)) / len(documents)
"""

TEXTBOOK_ANSWERS = {
    "calls bytes(int)": WrongAnswer(
        "1", TO_TOKENS_EXPRESSION, "list(map(bytes, chunk.encode()))", "three zero bytes"
    ),
    "returns ints": WrongAnswer("1", TO_TOKENS_EXPRESSION, "list(chunk.encode())", "gives numbers"),
    "a token for each character": WrongAnswer(
        "1", TO_TOKENS_EXPRESSION, "[c.encode() for c in chunk]", "each byte", "('好')"
    ),
    "Latin-1": WrongAnswer("1", 'chunk.encode("utf-8")', 'chunk.encode("latin-1")', "UTF-8"),
    "bytes through chr": WrongAnswer(
        "1", "bytes([byte]) for byte in range(256)", "chr(byte).encode() for byte in range(256)", "two bytes"
    ),
    "looks up whole chunks": WrongAnswer(
        "3",
        "in encode_chunk(chunk, ranks)",
        "in ([chunk.encode()] if chunk.encode() in vocabulary else encode_chunk(chunk, ranks))",
        "from its bytes",
    ),
    "255 bytes": WrongAnswer("1", "range(256)", "range(255)", "256 bytes", "found nothing, expected 255"),
    "inverted mapping": WrongAnswer(
        "1", "{token: token_id for token_id,", "{token_id: token for token_id,", "Yours goes"
    ),
    "merges in sorted order": WrongAnswer("1", "right in merges]", "right in sorted(merges)]", "the next id"),
    "pairs across chunks": WrongAnswer(
        "2", PAIR_LOOP, "for pair in pairwise(sum(chunks, [])))", "spans two chunks"
    ),
    "a pair once in each chunk": WrongAnswer(
        "2", PAIR_LOOP, PAIR_LOOP.replace("pairwise(tokens)", "set(pairwise(tokens))"), "each time counts"
    ),
    "merges joined bytes": WrongAnswer(
        "2",
        "(merged_tokens[-1], token) == pair",
        "merged_tokens[-1] + token == b''.join(pair)",
        "not their joined bytes",
    ),
    "merges the first occurrence only": WrongAnswer("2", None, MERGE_FIRST_ONLY_CODE, "every occurrence"),
    "drops the last token": WrongAnswer("2", None, MERGE_DROPS_LAST_TOKEN_CODE, "last token"),
    "byte tie-break": WrongAnswer(
        "2", *build_selection_edit("-pair_counts[pair], pair"), "Compare ids and not bytes"
    ),
    "first-seen tie-break": WrongAnswer("2", *build_selection_edit("-pair_counts[pair]"), "lowest left id"),
    "breaks ties by the right token's bytes": WrongAnswer(
        "2",
        *build_selection_edit("-pair_counts[pair], ids[pair[0]], pair[1]"),
        "then the lowest right id",
        ", 258, ",
    ),
    "trains with GPT-2's pattern": WrongAnswer(
        "2", CHUNK_LOOP, CHUNK_LOOP.replace("pattern", GPT2_EXPRESSION), "the pattern that you are given"
    ),
    "tie-break key overflows": WrongAnswer(
        "2", *build_selection_edit("-pair_counts[pair], 256 * ids[pair[0]] + ids[pair[1]]"), "lowest left id"
    ),
    "at most 100 merges": WrongAnswer("2", "< vocab_size", "< min(vocab_size, 356)", "stop too early"),
    "each distinct text once": WrongAnswer(
        "2", "for text in texts", "for text in set(texts)", "count several times"
    ),
    "stops at count 1": WrongAnswer(
        "2", "pair_counts[pair] > 0", "pair_counts[pair] > 1", "occurs only once", "train(['ab'], 257,"
    ),
    "no check for empty candidates": WrongAnswer(
        "2", "if not candidates:", "if False:", "no pair is left", "while checking train("
    ),
    "joins the texts": WrongAnswer(
        "2", "for text in texts", "for text in [''.join(texts)]", "spans two texts"
    ),
    "does not split": WrongAnswer("2", CHUNK_LOOP, "for chunk in texts", "into chunks first"),
    "drops unmatched text": WrongAnswer(
        "2",
        CHUNK_LOOP,
        CHUNK_LOOP.replace("split(text, pattern)", "regex.findall(pattern, text)"),
        "between two matches",
    ),
    "one merge too many": WrongAnswer(
        "2", "len(merges) < vocab_size", "len(merges) <= vocab_size", "too many"
    ),
    "one merge too few": WrongAnswer("2", "while 256 +", "while 257 +", "until the vocabulary is full"),
    "returns tokens": WrongAnswer(
        "2", "    return merges\n", "    return [a + b for a, b in merges]\n", "list of pairs"
    ),
    "merges the rarest pair": WrongAnswer(
        "2", *build_selection_edit("pair_counts[pair], ids[pair[0]], ids[pair[1]]"), None
    ),
    "encodes the leftmost pair": WrongAnswer(
        "3", LOWEST_RANK_MERGE, "merge(tokens, ranked_pairs[0])", "lowest rank goes first"
    ),
    "encodes the rightmost pair": WrongAnswer(
        "3", LOWEST_RANK_MERGE, "merge(tokens, ranked_pairs[-1])", "lowest rank goes first"
    ),
    "merges the rightmost occurrence": WrongAnswer(
        "3", None, RIGHTMOST_OCCURRENCE_CODE, "leftmost one", "('aaa', {(b'a', b'a'): 0})"
    ),
    "encodes one merge only": WrongAnswer(
        "3", "while ranked_pairs :=", "if ranked_pairs :=", "can still be merged"
    ),
    "skips rank 0": WrongAnswer("3", "if pair in ranks", "if ranks.get(pair)", "Rank 0"),
    "encodes with GPT-2's pattern": WrongAnswer(
        "3",
        "split(text, pattern) for token",
        f"split(text, {GPT2_EXPRESSION}) for token",
        "the pattern that you are given",
    ),
    "encodes without splitting": WrongAnswer(
        "3", "split(text, pattern) for token", "[text] for token", "Split the text"
    ),
    "a byte's value as its id": WrongAnswer(
        "3",
        "[vocabulary[token] for",
        "[token[0] if len(token) == 1 else vocabulary[token] for",
        "any order",
    ),
    "ids as ranks": WrongAnswer(
        "3", "{pair: rank for", "{pair: vocabulary[b''.join(pair)] for", "index in `merges`"
    ),
    "decodes strictly": WrongAnswer(
        "3", ', errors="replace"', "", "should become U+FFFD", "UnicodeDecodeError"
    ),
    "drops invalid bytes": WrongAnswer("3", 'errors="replace"', 'errors="ignore"', "should become U+FFFD"),
    "decodes token by token": WrongAnswer(
        "3",
        'b"".join(tokens_by_id[token_id] for token_id in ids).decode("utf-8", errors="replace")',
        '"".join(tokens_by_id[i].decode(errors="replace") for i in ids)',
        "Join all the bytes",
    ),
    "strips the decoded text": WrongAnswer("3", 'errors="replace")', 'errors="replace").strip()', None),
}
PATTERN_AND_PROBE_ANSWERS = {
    "groups from the left": WrongAnswer("4", LOOKAHEAD, "", "group from the left"),
    "looks two groups ahead": WrongAnswer(
        "4", LOOKAHEAD, r"(?=(?:\p{N}{3}){0,2}(?!\p{N}))|\p{N}{1,3}", "Any number of groups", "'1234567890'"
    ),
    "looks five groups ahead": WrongAnswer(
        "4", LOOKAHEAD, r"(?=(?:\p{N}{3}){0,5}(?!\p{N}))|\p{N}{1,3}", "Any number of groups"
    ),
    "a number must end the text": WrongAnswer(
        "4", LOOKAHEAD, r"(?=(?:\p{N}{3})*$)|\p{N}{1,3}", "other text follows"
    ),
    "a possessive group": WrongAnswer("4", LOOKAHEAD, "+" + LOOKAHEAD, "needs a branch"),
    "only ASCII digits match": WrongAnswer("4", r'r"\p{N}")', 'r"[0-9]")', "needs a branch"),
    "splits only ASCII digits": WrongAnswer("4", r'r"\p{N}")', r'r"[0-9]|\p{N}{1,3}")', "other digits"),
    "digit consumes a space": WrongAnswer("4", r'r"\p{N}")', r'r" ?\p{N}")', "contains nothing else"),
    "replaces nothing": WrongAnswer("4", r'{1,3}+", r"\p{N}")', r'{1,3}++", r"\p{N}")', "first argument"),
    "one deletion": WrongAnswer(
        "5", "return shrink(shorter_text, fails)", "return shorter_text", "every character", "fails too"
    ),
    "deletes everything": WrongAnswer(
        "5", "    return text\n", "    return ''\n", "still fails", "no longer fails"
    ),
    "a hundred deletions": WrongAnswer(
        "5",
        "        if fails(shorter_text):",
        "        if fails(shorter_text) and len(text) != 201:",
        "any number",
    ),
    "misses modifier letters": WrongAnswer(
        "6",
        FUSED_MARKS_EXPRESSION,
        FUSED_MARKS_EXPRESSION.replace(r"\p{L}", r"[\p{Lo}\p{Ll}\p{Lu}]"),
        "also Lm",
    ),
    "looks ahead for decimal digits": WrongAnswer(
        "4", LOOKAHEAD, LOOKAHEAD.replace(r"\p{N}", r"\d"), "other digits"
    ),
    "an emoji consumes following text": WrongAnswer("8-extra", r"|[\ufe0f\u20e3])*+", r"|\S)*+", None),
    "any mark makes an emoji": WrongAnswer(
        "8-extra", r"{symbol}++\ufe0f", r"{symbol}++\p{{M}}", None, "u0301"
    ),
    "two passes": WrongAnswer("5", None, FIXED_PASS_TEMPLATE.format(2), "every character"),
    "ten passes": WrongAnswer("5", None, FIXED_PASS_TEMPLATE.format(10), "every character"),
    "keeps the last character": WrongAnswer(
        "5", "range(len(text))", "range(len(text) - 1)", "every character"
    ),
    "deletes every copy": WrongAnswer(
        "5", "text[:index] + text[index + 1 :]", "text.replace(text[index], '')", "every character"
    ),
    "counts every mark": WrongAnswer("6", r"\p{L}(", "(", "every mark"),
    "one mark for each letter": WrongAnswer("6", r"\p{M}+", r"\p{M}", "several marks"),
    "a mark after any earlier letter": WrongAnswer(
        "6",
        FUSED_MARKS_EXPRESSION,
        r'regex.findall(r"(?<=\p{L}.*)\p{M}", text)',
        "nothing but other marks",
        r"a1\ufe0f",
    ),
    "mark on any base character": WrongAnswer("6", r"\p{L}(", r"[^\p{M}\ufffd](", "not on a letter"),
    "only non-spacing marks": WrongAnswer("6", r"\p{M}+", r"\p{Mn}+", "Mn, Mc and Me"),
    "marks across tokens": WrongAnswer("6", "token in tokens]", "token in [b''.join(tokens)]]", "same token"),
    "fails on a fragment": WrongAnswer("6", ', errors="replace"', "", "can be a fragment"),
    "skips fragments": WrongAnswer(
        "6", "in token_texts for", r"in token_texts if '\ufffd' not in text for", "can still contain"
    ),
    "reads only one token": WrongAnswer("6", "token in tokens]", "token in tokens[:1]]", None),
    "ignores the suffix": WrongAnswer("7", None, IGNORES_SUFFIX_CODE, "after the last match"),
    "characters that match nowhere": WrongAnswer(
        "7",
        LOST_TEXT_EXPRESSION,
        '"".join(c for c in text if c not in "".join(m[0] for m in regex.finditer(pattern, text)))',
        "span of each match",
    ),
    "splits at groups": WrongAnswer(
        "7", LOST_TEXT_EXPRESSION, '"".join(regex.split(pattern, text))', "Groups in a pattern"
    ),
    "uses re": WrongAnswer(
        "7", LOST_TEXT_EXPRESSION, '__import__("re").sub(pattern, "", text)', "`regex` package"
    ),
    "marks stay punctuation": WrongAnswer("7", r"[^\s\p{L}\p{M}", r"[^\s\p{L}", "no longer punctuation"),
    "marks on cl100k": WrongAnswer(
        "7", None, f"gpt2_with_marks = lambda: {bpe.with_marks('cl100k')!r}", "from GPT-2's"
    ),
    "omits a contraction": WrongAnswer("7", "ll|ve|re", "ll|ve", None),
    "splits a keycap": WrongAnswer("8-extra", r"\p{N}\ufe0f\u20e3?", r"\p{N}(?=\ufe0f)", "keycap"),
    "one ZWNJ only": WrongAnswer(
        "8-extra", r"(?:\u200c{letters})*", r"(?:\u200c{letters})?", "more than one ZWNJ"
    ),
    "number consumes a keycap's digit": WrongAnswer(
        "8-extra", r"(?:\p{N}(?!\ufe0f)){1,3}", r"\p{N}{1,3}+", "an earlier match", r"split('27\ufe0f\u20e3')"
    ),
    "ZWNJ only in Persian": WrongAnswer(
        "8-extra", r"(?:\u200c{letters})*", r"(?:\u200c\p{{Arabic}}+)*", "any script"
    ),
    "an emoji ends at U+FE0F": WrongAnswer("8-extra", r"(?:{symbol}|[\ufe0f\u20e3])*+", "", "continue after"),
    "emoji consumes all remaining text": WrongAnswer(
        "8-extra", r"(?:{symbol}|[\ufe0f\u20e3])*+", r"[\s\S]*", None, "next space"
    ),
    "joins at hyphens too": WrongAnswer(
        "8-extra", r"(?:\u200c{letters})*", r"(?:[\u200c-]{letters})*", None, "a-b"
    ),
    "one keycap only": WrongAnswer(
        "8-extra", r"\p{N}\ufe0f\u20e3?", r"1\ufe0f\u20e3?|\p{N}(?=\ufe0f)", "Any digit"
    ),
    "no keycap of a symbol": WrongAnswer("8-extra", r"[\ufe0f\u20e3])*+", r"\ufe0f)*+", "# and *"),
    "new branches last": WrongAnswer(
        "8-extra", "{keycap}|{marked_symbols}|{pattern}", "{START}|{keycap}", "before START"
    ),
    "ZWNJ is a letter everywhere": WrongAnswer(
        "8-extra",
        "pattern = START.replace(letters,",
        r"pattern = START.replace(r'\p{M}', r'\p{M}\u200c').replace(letters,",
        None,
    ),
    "never splits": WrongAnswer("8-extra", None, r"keep_whole = lambda: r'[\s\S]+'", None, "expected ["),
}
FAST_TRAINER_ANSWERS = {
    "the textbook trainer": WrongAnswer(
        "9", None, TEXTBOOK_TRAINER_CODE, "each distinct chunk once", "stopped after"
    ),
    "every chunk has weight 1": WrongAnswer(
        "9", "list(chunk_counts.values())", "[1] * len(chunk_counts)", "count several times"
    ),
    "keeps every copy": WrongAnswer(
        "9",
        "for chunk in chunk_counts], list(chunk_counts.values())",
        "for chunk in chunk_counts.elements()], [1] * chunk_counts.total()",
        "each distinct chunk once",
    ),
    "searches all chunks": WrongAnswer(
        "9",
        "list(chunk_ids_by_pair[best_pair])",
        "[n for n, c in enumerate(chunks) if best_pair in pairwise(c)]",
        "all the chunks",
    ),
    "recounts the distinct chunks": WrongAnswer(
        "9",
        "\n            remove_pairs(chunk_id)\n"
        "            chunks[chunk_id] = merge(chunks[chunk_id], best_pair)\n",
        RECOUNTS_DISTINCT_CHUNKS_CODE,
        "all the chunks",
    ),
    "keeps counts of zero": WrongAnswer("9", "if pair_counts[pair] == 0:", "if False:", "fall to zero"),
    "subtracts 1 for a chunk": WrongAnswer("9", "-= weights[chunk_id]", "-= 1", "fall to zero"),
    "never adds the new pairs": WrongAnswer(
        "9", "best_pair)\n            add_pairs(chunk_id)", "best_pair)", "a full recount"
    ),
    "mutates a set during iteration": WrongAnswer(
        "9", "list(chunk_ids_by_pair[best_pair])", "chunk_ids_by_pair[best_pair]", "copy", "changed size"
    ),
    "fast trainer with byte tie-break": WrongAnswer(
        "9", "ids[pair[0]], ids[pair[1]]", "pair", "Compare ids and not bytes"
    ),
}
MERGE_SCORE_AND_BITS_ANSWERS = {
    "rejects any leading mark": WrongAnswer(
        "10", REJECTION_CONDITION, r'regex.match(r"\p{M}", token_text)', "contains no letter"
    ),
    "rejects a mark anywhere": WrongAnswer("10", "regex.match(", "regex.search(", "very start"),
    "the letter must come second": WrongAnswer(
        "10", REJECTION_CONDITION, r'regex.match(r"\p{M}\p{L}", token_text)', "anywhere after"
    ),
    "ignores invalid bytes": WrongAnswer("10", '"replace"', '"ignore"', "hides them"),
    "scores 1": WrongAnswer("10", "else count", "else 1", "return its count"),
    "reads only the left token": WrongAnswer("10", "(left + right).decode", "left.decode", None),
    "omits whole characters": WrongAnswer("10", "score=score", "score=no_leading_mark", "whole_characters"),
    "omits the score": WrongAnswer("10", ", score=score", "", "as its `score`"),
    "another pattern": WrongAnswer("10", '"cl100k+marks", score', '"o200k", score', "with the pattern"),
    "trains on the sample": WrongAnswer(
        "10",
        "train(texts,",
        "train(__import__('probes.corpora').corpora.open_corpus('sample:en'),",
        "only on the texts",
    ),
    "trains on one corpus": WrongAnswer(
        "10", "train(texts,", "train(next(iter(texts.values())),", "all the corpora"
    ),
    "fixed vocab_size": WrongAnswer("10", "texts, vocab_size, ", "texts, 4096, ", "size that you are given"),
    "natural logarithms": WrongAnswer("11", "math.log2", "math.log", "natural logarithm"),
    "no negation": WrongAnswer("11", "-math.log2", "math.log2", "negative"),
    "bits per character": WrongAnswer("11", BYTE_COUNT_EXPRESSION, "sum(map(len, documents))", "characters"),
    "bits per token": WrongAnswer("11", BYTE_COUNT_EXPRESSION, "sum(map(len, probabilities))", "tokens"),
    "a mean of ratios": WrongAnswer("11", None, MEAN_OF_RATIOS_CODE, "divide once"),
    "multiplies the probabilities": WrongAnswer(
        "11", "chain.from_iterable(probabilities)", "map(math.prod, probabilities)", "underflows"
    ),
    "rounds": WrongAnswer(
        "11", f"total_bits / {BYTE_COUNT_EXPRESSION}", f"round(total_bits / {BYTE_COUNT_EXPRESSION}, 2)", None
    ),
    "clamps": WrongAnswer("11", "log2(probability)", "log2(max(probability, 1e-10))", "tiny probability"),
    "trains on the names": WrongAnswer("10", "bpe.train(texts,", "bpe.train(list(texts),", "corpora's names"),
    "joins the lines": WrongAnswer(
        "10", "bpe.train(texts,", "bpe.train(map('\\n'.join, texts.values()),", "separate text"
    ),
    "misses unused ids": WrongAnswer("11", "range(vocab_size)", "sorted(id_counts)", "never occurs"),
    "inclusive threshold": WrongAnswer("11", "< least", "<= least", "exactly `least`"),
    "counts documents": WrongAnswer("11", "token_id in ids)", "token_id in set(ids))", "every time"),
}
SPECIAL_TOKEN_ANSWERS = {
    "does not escape": WrongAnswer("8", "map(regex.escape, ", "map(str, ", "regex.escape"),
    "shortest first": WrongAnswer("8", ", reverse=True", "", "then the longest"),
    "keeps empty segments": WrongAnswer("8", " if segment]", "]", "empty strings"),
    "drops special tokens": WrongAnswer("8", 'f"({', 'f"(?:{', "capturing group"),
    "empty alternation": WrongAnswer("8", "if not special_tokens:", "if False:", "no special tokens"),
    "trains on unsplit texts": WrongAnswer("8", SEGMENTS_EXPRESSION, "texts", "before you train"),
    "trains on special tokens": WrongAnswer("8", SEGMENTS_EXPRESSION, "segments", "tokens themselves"),
    "subtracts the special tokens": WrongAnswer(
        "8", "vocab_size, pattern)", "vocab_size - len(special_tokens), pattern)", "does not include"
    ),
    "allows every token": WrongAnswer(
        "8", "ids = []", "ids, allowed_tokens = [], set(special_ids)", "inject"
    ),
    "splits at disallowed tokens": WrongAnswer(
        "8", "list(allowed_tokens)", "list(special_ids)", "do not split"
    ),
}
WRONG_ANSWERS = (
    TEXTBOOK_ANSWERS
    | PATTERN_AND_PROBE_ANSWERS
    | SPECIAL_TOKEN_ANSWERS
    | FAST_TRAINER_ANSWERS
    | MERGE_SCORE_AND_BITS_ANSWERS
)
