"""Correct answers that differ from the solutions. Each is appended to a solution's source."""

CORRECT_ANSWERS = {}

CORRECT_ANSWERS["2", "in place"] = """
def merge(tokens, pair):
    index = 0
    while index < len(tokens):
        if tuple(tokens[index : index + 2]) == pair:
            tokens[index : index + 2] = [b"".join(pair)]
        index += 1
    return tokens

def count_pairs(chunks):
    pairs = [pair for tokens in chunks for pair in zip(tokens, tokens[1:])]
    return dict(Counter(pairs))
"""
CORRECT_ANSWERS["2", "a generator that trains on ids"] = """
def train(texts, vocab_size, pattern):
    tokens = [bytes([byte]) for byte in range(256)]
    chunks = ["".join(map(chr, chunk.encode())) for text in texts for chunk in split(text, pattern)]
    while len(tokens) < vocab_size and (counts := Counter(a + b for c in chunks for a, b in pairwise(c))):
        best_pair = max(sorted(counts), key=counts.get)
        chunks = [chunk.replace(best_pair, chr(len(tokens))) for chunk in chunks]
        pair = tokens[ord(best_pair[0])], tokens[ord(best_pair[1])]
        tokens.append(b"".join(pair))
        yield pair
"""
CORRECT_ANSWERS["3", "one occurrence at a time"] = """
def encode_chunk(chunk, ranks):
    tokens = to_tokens(chunk)
    while ranked_pairs := [(ranks[pair], i) for i, pair in enumerate(pairwise(tokens)) if pair in ranks]:
        i = min(ranked_pairs)[1]
        tokens[i : i + 2] = [tokens[i] + tokens[i + 1]]
    return tuple(tokens)
"""
CORRECT_ANSWERS["4", "separate branch for the leading group"] = r"""
def thousands():
    return CL100K.replace(r"\p{N}{1,3}+", r"\p{N}{1,2}(?=(?:\p{N}{3})*+(?:\P{N}|$))|\p{N}{3}")

def single_digits():
    return r"\p{N}|" + CL100K
"""
CORRECT_ANSWERS["5", "from the right"] = """
def shrink(text, fails):
    while shorter_texts := list(filter(fails, (text[:i] + text[i + 1 :] for i in range(len(text))))):
        text = shorter_texts[-1]
    return text
"""
CORRECT_ANSWERS["5", "longest slices first"] = """
def shrink(text, fails):
    for slice_length in range(len(text), 0, -1):
        for start in range(len(text) - slice_length + 1):
            if fails(text[:start] + text[start + slice_length :]):
                return shrink(text[:start] + text[start + slice_length :], fails)
    return text
"""
CORRECT_ANSWERS["6", "a loop over categories"] = """
import unicodedata

def count_fused(tokens):
    mark_count = 0
    for token in tokens:
        has_base_letter = False
        for character in token.decode(errors="ignore"):
            category = unicodedata.category(character)[0]
            mark_count += has_base_letter and category == "M"
            has_base_letter = category == "L" or (has_base_letter and category == "M")
    return mark_count
"""
CORRECT_ANSWERS["7", "set of matched indices"] = r"""
import bpe

def lost_text(text, pattern):
    matched_indices = {i for match in regex.finditer(pattern, text) for i in range(*match.span())}
    return "".join(character for i, character in enumerate(text) if i not in matched_indices)

def gpt2_with_marks():
    pattern = bpe.PATTERNS["gpt2"].replace(r"\p{L}++", r"(?:\p{L}|\p{M})+")
    return pattern.replace(r"[^\s", r"[^\p{M}\s")
"""
CORRECT_ANSWERS["8-extra", "emoji first"] = r"""
def keep_whole():
    emoji_branch = r" ?(?:[^\s\p{L}\p{M}\p{N}]*+[0-9]?\ufe0f\u20e3?)+[^\s\p{L}\p{M}\p{N}]*|"
    number_branch = r"[0-9]{1,2}(?=[0-9]\ufe0f)|"
    other_branches = START.replace(r"[\p{L}\p{M}]++", r"[\p{L}\p{M}][\p{L}\p{M}\u200c]*")
    return emoji_branch + number_branch + other_branches
"""
CORRECT_ANSWERS["9", "a heap and a linked list"] = """
import heapq

def train(texts, vocab_size, pattern):
    tokens, weights, previous_positions, next_positions = [], [], [], []
    for chunk, count in Counter(chunk for text in texts for chunk in split(text, pattern)).items():
        for byte in [*chunk.encode(), None]:
            previous_positions.append(len(tokens) - 1)
            next_positions.append(len(tokens) + 1)
            tokens.append(byte)
            weights.append(count)
    counts, positions, heap = Counter(), defaultdict(list), []

    def update_count(position, sign):
        if tokens[position] is not None and tokens[next_positions[position]] is not None:
            pair = tokens[position], tokens[next_positions[position]]
            counts[pair] += sign * weights[position]
            positions[pair].append(position)
            heapq.heappush(heap, (-counts[pair], pair))

    for position in range(len(tokens)):
        update_count(position, 1)
    vocabulary, merges = [bytes([byte]) for byte in range(256)], []
    while heap and len(vocabulary) < vocab_size:
        count, pair = heapq.heappop(heap)
        if count == 0 or -count != counts[pair]:
            continue
        for position in sorted(set(positions[pair])):
            right_position = next_positions[position]
            if tokens[position] == pair[0] and tokens[right_position] == pair[1]:
                for stale_position in (previous_positions[position], position, right_position):
                    update_count(stale_position, -1)
                tokens[position], tokens[right_position] = len(vocabulary), None
                next_positions[position] = next_positions[right_position]
                previous_positions[next_positions[right_position]] = position
                update_count(previous_positions[position], 1)
                update_count(position, 1)
        merges.append((vocabulary[pair[0]], vocabulary[pair[1]]))
        vocabulary.append(b"".join(merges[-1]))
    return merges
"""
CORRECT_ANSWERS["9", "linear search and append-only index"] = """
def train(texts, vocab_size, pattern):
    weights = Counter()
    for text in texts:
        weights.update(split(text, pattern))
    tokens = {chunk: to_tokens(chunk) for chunk in weights}
    counts, index, merges = Counter(), defaultdict(set), []
    for chunk in tokens:
        for pair in pairwise(tokens[chunk]):
            counts[pair] += weights[chunk]
            index[pair].add(chunk)
    while 256 + len(merges) < vocab_size:
        ids = build_vocabulary(merges)
        counts = +counts
        best_pair, best_key = None, None
        for pair in counts:
            left, right = pair
            count = counts[pair]
            left_id = ids[left]
            right_id = ids[right]
            key = (-count, left_id, right_id)
            if best_pair is None or key < best_key:
                best_pair, best_key = pair, key
        if best_pair is None:
            break
        for chunk in index.pop(best_pair):
            for pair in pairwise(tokens[chunk]):
                counts[pair] -= weights[chunk]
            tokens[chunk] = merge(tokens[chunk], best_pair)
            for pair in pairwise(tokens[chunk]):
                counts[pair] += weights[chunk]
                index[pair].add(chunk)
        merges.append(best_pair)
    return merges
"""
CORRECT_ANSWERS["10", "categories, and a negative score"] = """
import unicodedata

def no_leading_mark(left, right, count):
    categories = [unicodedata.category(c)[0] for c in (left + right).decode(errors="surrogateescape")]
    return -1 if categories[0] == "M" and "L" in categories else float(count)

def recipe(texts, vocab_size):
    def score_pair(*pair):
        return min(no_leading_mark(*pair), rules.whole_characters(*pair))

    return bpe.train([line for lines in texts.values() for line in lines], vocab_size, score=score_pair)
"""
CORRECT_ANSWERS["11", "numpy"] = """
import numpy as np

def bits_per_byte(probabilities, documents):
    return -np.log(np.concatenate(probabilities)).sum() / np.log(2) / len("".join(documents).encode())

def rare_ids(encoded, vocab_size, least):
    return np.flatnonzero(np.bincount(np.array(sum(encoded, []), int), minlength=vocab_size) < least)
"""
CORRECT_ANSWERS["1", "slices"] = """
def to_tokens(chunk):
    chunk_bytes = chunk.encode()
    return [chunk_bytes[index : index + 1] for index in range(len(chunk_bytes))]
"""
CORRECT_ANSWERS["3", "every merge in rank order"] = """
def encode_chunk(chunk, ranks):
    tokens = to_tokens(chunk)
    for pair in sorted(ranks, key=ranks.get):
        tokens = merge(tokens, pair)
    return tokens
"""
CORRECT_ANSWERS["3", "a linear search for each id"] = """
def decode(ids, vocabulary):
    text_bytes = b""
    for token_id in ids:
        for token in vocabulary:
            if vocabulary[token] == token_id:
                text_bytes += token
    return text_bytes.decode(errors="replace")
"""
CORRECT_ANSWERS["8", "no regex"] = """
def split_at_special_tokens(text, special_tokens):
    segments = []
    while matches := [(text.find(token), -len(token), token) for token in special_tokens if token in text]:
        prefix, token, text = text.partition(min(matches)[2])
        segments += [prefix, token]
    return filter(None, [*segments, text])
"""
