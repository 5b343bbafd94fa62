import pytest

from probes.measures.characters import PackedStrings, resolve_script_name

BEH, TEH, FATHA, SHADDA = "ب", "ت", "\u064e", "\u0651"


@pytest.mark.parametrize(
    ("token", "fused_mark_count", "run_length", "has_only_marks"),
    [
        ((BEH + FATHA).encode(), 1, 2, False),
        ((BEH + SHADDA + FATHA + TEH).encode(), 2, 4, False),
        (FATHA.encode(), 0, 1, True),
        ((FATHA + TEH).encode(), 0, 2, False),  # A following letter is not the mark's base.
        ((BEH + FATHA).encode()[:-1], 0, 1, False),
        ((BEH + FATHA).encode()[1:], 0, 1, False),
        (f"{BEH} {BEH}{TEH}".encode(), 0, 2, False),
        (f"a{FATHA}".encode(), 1, 0, False),
        (b"", 0, 0, False),
    ],
)
def test_token_properties_ignore_adjacent_tokens(token, fused_mark_count, run_length, has_only_marks):
    tokens = PackedStrings.from_tokens([BEH.encode(), token, (FATHA + TEH).encode()])
    assert tokens.count_attached_marks().tolist() == [0, fused_mark_count, 0]
    assert tokens.find_longest_runs("Arabic").tolist() == [1, run_length, 2]
    assert tokens.has_only_marks().tolist() == [False, has_only_marks, False]


def test_resolve_script_name_accepts_aliases_and_suggests_correction():
    script_names = [resolve_script_name(alias) for alias in ("deva", "HEBREW", "ol chiki", "Ol_Chiki")]
    assert script_names == ["Devanagari", "Hebrew", "Ol Chiki", "Ol Chiki"]
    with pytest.raises(ValueError, match="Did you mean Devanagari"):
        resolve_script_name("Devnagari")
