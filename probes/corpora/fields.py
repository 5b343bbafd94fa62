"""Select the field that contains the text, in the same way for CSV, JSON and Parquet."""

import re
from collections.abc import Sequence

from .corpus import CorpusError

SAMPLE_RECORD_COUNT = 100  # The number of records that `select_field` inspects.
FALLBACK_NAMES = ("content", "sentence", "document", "body")
LIST_FIELD_REASON = "the text field contains a list, whose items may be words rather than documents"
NUMBER_ID_OR_FILE_NAME = re.compile(r"[!-~]*[\d_][!-~]*|.{0,200}\w\.[a-z]\w{1,3}", re.ASCII)


def normalize_name(field_name: str) -> str:
    return field_name.strip().casefold()


def match_fields(field_names: Sequence[str], text_field: str | None) -> list[int]:
    """Return the indices of the `field_names` that match `text_field`, or a default name if it is None."""
    if text_field in field_names:
        return [index for index, field_name in enumerate(field_names) if field_name == text_field]
    normalized_names = list(map(normalize_name, field_names))
    name_groups = [("text",), FALLBACK_NAMES] if text_field is None else [(normalize_name(text_field),)]
    for accepted_names in name_groups:
        if indices := [index for index, name in enumerate(normalized_names) if name in accepted_names]:
            return indices
    return []


def select_field(
    field_names: Sequence[str], field_samples: Sequence[list[str]], text_field: str | None, location: str
) -> int:
    """Return the index of the text field. `field_samples` has the first string values of each field."""
    indices = match_fields(field_names, text_field)
    if len(indices) != 1:
        raise build_field_error(field_names, text_field, location)
    [index] = indices
    if text_field is None:  # A field with a default name, such as "sentence", may contain only ids.
        text_byte_counts = list(map(_count_text_bytes, field_samples))
        is_nonempty_text_field = text_byte_counts[index] > 0 and normalize_name(field_names[index]) == "text"
        if text_byte_counts[index] < max(text_byte_counts) and not is_nonempty_text_field:
            raise build_field_error(field_names, text_field, location)
    return index


def build_field_error(
    field_names: Sequence[str], text_field: str | None, location: str, reason: str = ""
) -> CorpusError:
    if not reason:
        reason = "the text field is ambiguous" if text_field is None else f"no single field is {text_field!r}"
    choices = ", ".join(repr(field_name[:40]) for field_name in field_names[:20])
    choices += ", ..." if len(field_names) > 20 else ""
    advice = f"choose with --field among {choices}" if choices else "the record has no text fields"
    return CorpusError(f"{location}: {reason}", field_names, option="field", advice=advice)


def _count_text_bytes(sample_values: list[str]) -> int:
    """Count the UTF-8 bytes of the `sample_values` that are not numbers, ids or file names."""
    texts = (text for text in sample_values if not NUMBER_ID_OR_FILE_NAME.fullmatch(text.strip()[:300]))
    return len("".join(texts).strip().encode(errors="surrogatepass"))
