"""Load a built-in or custom word list for the measures of single words."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from probes.base.errors import InputError
from probes.corpora import open_corpus, strip_marks
from probes.measures.characters import OPTIONAL_MARK_SCRIPTS, count_by_script, get_main_script

DATA_DIRECTORY = Path(__file__).with_name("data")
BUILT_IN_PATHS = {
    list_name: DATA_DIRECTORY / f"{list_name}-terms.json"
    for list_name in ("arabic", "arabic-everyday", "devanagari")
}
WORD_LIST_KEYS = (
    "vocalized_terms",
    "vowel_pairs",
    "translations",
    "english_arabic",
    "marks_optional",
    "description",
)

type WordPairs = tuple[tuple[str, str], ...]
type WordListSource = str | os.PathLike[str] | Mapping[str, Any] | Iterable[str]


@dataclass(frozen=True)
class WordList:
    name: str | None = None
    script: str = "Common"
    has_optional_marks: bool = False
    terms: tuple[str, ...] = ()
    vowel_pairs: WordPairs = ()
    translations: WordPairs = ()
    description: str = ""


def open_word_list(source: WordListSource) -> WordList:
    """Load `source`: a built-in list name, a JSON or one-term-per-line file, a mapping or a list."""
    if not isinstance(source, str | os.PathLike):
        return parse_word_list("custom", source if isinstance(source, Mapping) else list(source))
    list_name, path = str(source), Path(source)
    if not path.is_file():
        if list_name.lower() not in BUILT_IN_PATHS:
            requirement = f"terms must be a file, or one of {', '.join(BUILT_IN_PATHS)}"
            raise InputError(f"There is no word list {list_name!r}: {requirement}.")
        path = BUILT_IN_PATHS[list_name.lower()]
    if path.suffix.lower() != ".json":
        return parse_word_list(list_name, list(open_corpus(path)))
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"The word list {list_name} is not valid JSON: {error}.") from None
    return parse_word_list(list_name, content)


def parse_word_list(list_name: str, content: Any) -> WordList:
    def build_error(reason: str) -> InputError:
        return InputError(f"The word list {list_name} {reason}.")

    def is_word(candidate: object) -> bool:
        return isinstance(candidate, str) and bool(candidate.strip())

    def get_list(key: str) -> list[Any]:
        if not isinstance(elements := content.get(key, []), list | tuple):
            raise build_error(f"must have a list under {key!r}")
        return list(elements)

    def get_pairs(key: str) -> WordPairs:
        for pair_number, pair in enumerate(get_list(key), 1):
            if not (isinstance(pair, list | tuple) and len(pair) == 2 and all(map(is_word, pair))):
                raise build_error(f"must have two words in entry {pair_number} of {key!r}, not {pair!r:.80}")
        return tuple((first_word.strip(), second_word.strip()) for first_word, second_word in get_list(key))

    if not isinstance(content, Mapping):
        content = {"vocalized_terms": content}
    if unknown_keys := [key for key in content if key not in WORD_LIST_KEYS]:
        valid_keys = ", ".join(WORD_LIST_KEYS)
        raise build_error(f"has the unknown key {unknown_keys[0]!r}; the valid keys are {valid_keys}")
    for term_number, term in enumerate(get_list("vocalized_terms"), 1):
        if not is_word(term) or not strip_marks(term).strip():
            raise build_error(f"must have a word as term {term_number}, not {term!r:.80}")
    terms = tuple(term.strip() for term in get_list("vocalized_terms"))
    vowel_pairs = get_pairs("vowel_pairs")
    translations = get_pairs("translations") + get_pairs("english_arabic")
    for first_word, second_word in vowel_pairs:
        if first_word == second_word:
            raise build_error(f"pairs {first_word!r} with itself")
    words = [*terms, *(word for _, word in vowel_pairs + translations)]
    if not words:
        raise build_error("contains no words")
    script = get_main_script(count_by_script("".join(words)))
    if not isinstance(
        has_optional_marks := content.get("marks_optional", script in OPTIONAL_MARK_SCRIPTS), bool
    ):
        raise build_error(f"must have true or false under 'marks_optional', not {has_optional_marks!r:.80}")
    description = str(content.get("description", ""))
    return WordList(list_name, script, has_optional_marks, terms, vowel_pairs, translations, description)
