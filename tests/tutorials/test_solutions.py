"""The solutions agree with external references, and the exercise files with the solutions."""

import ast
import os
from importlib import import_module
from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpe
from tutorials.check import EXERCISES_DIRECTORY
from tutorials.criteria.joiner_pattern import ATOMIC_SEQUENCES
from tutorials.criteria.special_tokens import SPECIAL_TOKENS, SUBSTRINGS
from tutorials.grading.rubric import EXERCISES
from tutorials.solutions.joiners import keep_whole
from tutorials.solutions.special_tokens import encode_with_special_tokens, train_with_special_tokens

texts_with_special_tokens = st.lists(st.sampled_from(SUBSTRINGS), max_size=8).map("".join)
special_token_lists = st.lists(st.sampled_from(SPECIAL_TOKENS), unique=True)


@given(st.lists(st.sampled_from(["a", " ", "12", "!", "'", "\n", *ATOMIC_SEQUENCES]), max_size=6))
def test_keep_whole_never_splits_atomic_sequences(segments):
    boundaries = set(accumulate(map(len, bpe.split("".join(segments), keep_whole()))))
    for segment, end in zip(segments, accumulate(map(len, segments)), strict=True):
        assert segment not in ATOMIC_SEQUENCES or not boundaries & set(range(end - len(segment) + 1, end))


@given(texts_with_special_tokens, special_token_lists)
def test_encode_with_special_tokens_matches_huggingface(text, special_tokens):
    tokenizer = bpe.train("".join(SUBSTRINGS), 270, "gpt2")
    reference_tokenizer = tokenizer.with_special_tokens(special_tokens)
    special_ids = {token: reference_tokenizer.token_to_id(token) for token in special_tokens}
    actual = encode_with_special_tokens(text, tokenizer.encode, special_ids, set(special_tokens))
    assert actual == reference_tokenizer.to_huggingface().encode(text).ids


@given(st.lists(texts_with_special_tokens, max_size=3), special_token_lists)
def test_train_with_special_tokens_matches_engine(texts, special_tokens):
    expected = bpe.train([*texts, "a"], 262, "gpt2", special_tokens=special_tokens).merges
    assert train_with_special_tokens(texts, 262, bpe.PATTERNS["gpt2"], special_tokens) == list(expected)


def parse_functions(path):
    module = ast.parse(path.read_bytes())
    return {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}


@pytest.mark.skipif(not os.environ.get("CI"), reason="outside CI, exercises/ may contain a learner's answers")
@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)
def test_committed_exercises_are_stubs_of_solutions(exercise):
    stubs = parse_functions(EXERCISES_DIRECTORY / exercise.filename)
    solutions = parse_functions(Path(import_module(exercise.reference_module).__file__))
    for task in exercise.tasks:
        stub, solution = stubs[task.function_name], solutions[task.function_name]
        assert ast.get_docstring(stub)
        assert list(map(ast.unparse, stub.body[1:])) == ["raise NotImplementedError"]
        required_count = len(solution.args.args) - len(solution.args.defaults)
        expected_parameters = list(map(ast.unparse, solution.args.args[:required_count]))
        assert list(map(ast.unparse, stub.args.args)) == expected_parameters
