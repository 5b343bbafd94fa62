"""Validate the structure of parsed JSON, so that any later TypeError or KeyError is an internal error.

A schema is written like the values that it accepts:

    str, int | None, object        a value of that type; `object` accepts any value
    [item]                         a list of any length
    (first, second)                a list of exactly that length
    {str: item}                    an object with any keys
    {"key": item, "other?": item}  an object with these keys; one marked "?" may be absent or null
"""

import reprlib
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import Any, NoReturn, get_args

from bpe.errors import FormatError

TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "an integer",
    bool: "true or false",
    NoneType: "null",
}


def check_schema(json_value: object, schema: Any, json_path: str = "") -> None:
    """Raise FormatError unless `json_value` matches `schema`. The error message includes `json_path`."""
    check_values([json_value], schema, json_path)


def check_values(json_values: list[Any], schema: Any, json_path: str) -> None:
    """Check `json_values`, all the values at `json_path`, against `schema` without a call for each value."""
    if isinstance(schema, list):
        check_types(json_values, list, json_path)
        check_values(list(chain.from_iterable(json_values)), schema[0], f"{json_path}[]")
    elif isinstance(schema, tuple):
        check_types(json_values, list, json_path)
        if invalid_lengths := set(map(len, json_values)) - {len(schema)}:
            invalid_value = next(value for value in json_values if len(value) in invalid_lengths)
            raise_schema_error(json_path, f"a list of {len(schema)} items", invalid_value)
        for index, item_schema in enumerate(schema):
            check_values(list(map(itemgetter(index), json_values)), item_schema, f"{json_path}[{index}]")
    elif isinstance(schema, dict):
        check_types(json_values, dict, json_path)
        for key, item_schema in schema.items():
            key_name = "*" if key is str else key.removesuffix("?")
            key_path = f"{json_path}.{key_name}".removeprefix(".")
            check_values(select_members(json_values, key, key_path), item_schema, key_path)
    elif schema is not object:
        check_types(json_values, schema, json_path)


def select_members(json_objects: list[dict[str, Any]], key: Any, json_path: str) -> list[Any]:
    """Return the values of the schema key `key` in `json_objects`. The key `str` selects every value."""
    if key is str:
        return list(chain.from_iterable(map(dict.values, json_objects)))
    if key.endswith("?"):
        return [member for parent in json_objects if (member := parent.get(key[:-1])) is not None]
    if not all(key in parent for parent in json_objects):
        raise FormatError(f"The file is malformed: the key {json_path} is missing.")
    return [parent[key] for parent in json_objects]


def check_types(json_values: list[Any], annotation: Any, json_path: str) -> None:
    allowed_types = get_args(annotation) or (annotation,)
    if invalid_types := set(map(type, json_values)).difference(allowed_types):
        invalid_value = next(value for value in json_values if type(value) in invalid_types)
        raise_schema_error(json_path, " or ".join(map(TYPE_NAMES.__getitem__, allowed_types)), invalid_value)


def raise_schema_error(json_path: str, expected_type: str, invalid_value: object) -> NoReturn:
    value_text = reprlib.repr(invalid_value)
    raise FormatError(f"The file is malformed: {json_path} must be {expected_type}, not {value_text}.")
