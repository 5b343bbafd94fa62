from tutorials.criteria.case_generation import GPT2_PATTERN, shrink_case


def test_shrink_case_shrinks_every_argument():
    def is_failing(test_case):
        texts, vocab_size, _ = test_case
        return vocab_size > 3 and any("x" in text and "y" in text for text in texts)

    failing_case = [["abc", "a box, you", "y"], 100, GPT2_PATTERN]
    assert shrink_case(failing_case, is_failing) == [["xy"], 4, GPT2_PATTERN]


def test_shrink_case_limits_candidate_count_for_large_case():
    candidates = []
    assert shrink_case(["x" * 1000], candidates.append) == ["x" * 1000]
    assert 0 < len(candidates) < 100
