"""Remove combining marks from text."""


def strip_marks(text: str) -> str:
    r"""Remove every \p{M} character. `text` is not normalized first, so a precomposed é or أ is kept."""
    # Imported here, so that importing probes.corpora does not load NumPy.
    from bpe.engine.regex.unicode16 import get_code_point_mask, get_code_points, join_code_points

    code_points = get_code_points(text)
    is_mark = get_code_point_mask(r"\p{M}")[code_points]
    return join_code_points(code_points[~is_mark])
