"""Test the encoder's optimizations against reference libraries, on vocabularies built for the edge cases."""

import random
from itertools import pairwise

import pytest
import tiktoken
import tokenizers

import bpe
from bpe.engine.runtime.buffer_sizes import CACHE_CAPACITY_CHUNKS
from bpe.vocabulary import BYTE_TO_UNICODE

BYTE_TOKENS = [bytes([byte]) for byte in range(256)]
# Characters of each UTF-8 width that share bytes. In 丸 a byte also pairs with itself.
CHARACTERS = " aاب中丸丮😀"


def generate_random_text(rng, length):
    return "".join(rng.choices(CHARACTERS, k=length))


def generate_random_merges(rng, text):
    """Return merges that occur in `text`, within and across characters. Up to three are reordered."""
    tokens, merges = [bytes([byte]) for byte in text.encode()], []
    for _ in range(rng.randrange(5, 40)):
        pair = rng.choice(sorted(pairwise(tokens), key=lambda pair: len(b"".join(pair)))[: len(tokens) // 2])
        index = list(pairwise(tokens)).index(pair)
        tokens[index : index + 2] = [b"".join(pair)]
        if pair not in merges:
            merges.append(pair)
    for _ in range(rng.randrange(4)):
        merges.insert(rng.randrange(len(merges)), merges.pop(rng.randrange(len(merges))))
    return merges


def assign_ids(merges):
    tokens = dict.fromkeys([*BYTE_TOKENS, *map(b"".join, merges)])
    return {token: token_id for token_id, token in enumerate(tokens)}


def map_bytes_to_unicode(token):
    return "".join(BYTE_TO_UNICODE[byte] for byte in token)


def build_tiktoken_encoders(merges):
    """Return a tokenizer for `merges`, and tiktoken's encode function for the same vocabulary."""
    ranks = assign_ids(merges)
    reference_model = tiktoken.Encoding("random", pat_str=".+", mergeable_ranks=ranks, special_tokens={})
    return bpe.Tokenizer(bpe.Vocabulary(ranks), "none"), reference_model.encode


def build_huggingface_encoders(merges):
    """Return a tokenizer for `merges`, and Hugging Face's encode function for the same vocabulary."""
    ids_by_token = assign_ids(merges)
    reference_model = tokenizers.models.BPE(
        {map_bytes_to_unicode(token): token_id for token, token_id in ids_by_token.items()},
        [(map_bytes_to_unicode(left), map_bytes_to_unicode(right)) for left, right in merges],
    )
    return (
        bpe.Tokenizer(bpe.Vocabulary(ids_by_token, merges), "none"),
        lambda text: [token.id for token in reference_model.tokenize(map_bytes_to_unicode(text.encode()))],
    )


@pytest.mark.parametrize("build_encoders", [build_tiktoken_encoders, build_huggingface_encoders])
def test_character_premerge_preserves_ids(build_encoders):
    rng = random.Random(0)
    for _ in range(400):
        merges = generate_random_merges(rng, generate_random_text(rng, 40))
        tokenizer, reference_encode = build_encoders(merges)
        texts = [generate_random_text(rng, rng.randrange(1, 12)) for _ in range(80)]
        assert [ids.tolist() for ids in tokenizer.encode_batch(texts)] == list(map(reference_encode, texts))


def test_character_used_by_lower_ranked_merge_is_not_premerged():
    merges = [(b"b", "é".encode()), (b"a", b"b"), (b"\xc3", b"\xa9")]
    tokenizer, reference_encode = build_huggingface_encoders(merges)
    assert tokenizer.tokens("abé") == [b"ab", "é".encode()]
    assert tokenizer.encode("abé") == reference_encode("abé")


@pytest.mark.parametrize("length", [62, 63, 64, 65, 127, 128, 129, 4095, 4096, 4097, 64**3 - 1, 64**3])
def test_ids_match_huggingface_at_block_and_tree_level_boundaries(length):
    rng = random.Random(length)
    merges = bpe.train("".join(rng.choices("ab", k=2000)) + "a" * 600, 330, "none").merges
    tokenizer, reference_encode = build_huggingface_encoders(merges)
    texts = ["ab", "".join(rng.choices("ab", k=length)), "b", "a" * length, "".join(rng.choices("ab", k=70))]
    assert [ids.tolist() for ids in tokenizer.encode_batch(texts)] == list(map(reference_encode, texts))


def test_encode_handles_megabyte_chunks(tokenizer):
    doubling_tokenizer = bpe.train("a" * 1024, 266, "none")
    assert doubling_tokenizer.encode("a" * (2**20 + 1)) == [265] * 1024 + [97]
    texts = ["a", "a" * 5 * 2**20, "aa"]  # texts[1] is larger than the cache.
    assert [ids.tolist() for ids in doubling_tokenizer.encode_batch(texts)] == [[97], [265] * 5120, [256]]
    whitespace_text = " " * 10**6 + "x"
    assert tokenizer.decode(tokenizer.encode(whitespace_text)) == whitespace_text


def test_cache_eviction_preserves_ids(tokenizer):
    rng = random.Random(0)
    words = [" " + "".join(rng.choices("etaoinshr", k=rng.choice([7, 8, 9, 40]))) for _ in range(600_000)]
    text = "".join(words[-3000:] + words[:3000])
    tokenizer.encode("".join(words))
    assert tokenizer.encode(text) == tokenizer.replaced().encode(text)


def test_unreachable_token_is_not_evicted_from_cache():
    ranks = {token: rank for rank, token in enumerate([*BYTE_TOKENS, b"xyz"])}
    tokenizer = bpe.Tokenizer(bpe.Vocabulary(ranks), r"\S+|\s")
    ids = tokenizer.encode(" ".join(["xyz", *map(str, range(2 * CACHE_CAPACITY_CHUNKS)), "xyz", "xyzz"]))
    assert (ids[0], ids[-6:]) == (256, [256, *b" xyzz"])
