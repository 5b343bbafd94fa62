import pytest

from probes.cli.options import repeat_text_option


@pytest.mark.parametrize(
    ("arguments", "expected_arguments"),
    [
        ("A B --text a b c", "A B --text a --text b --text c"),
        (
            "A --text a - --json B --text=c --text d e",
            "A --text a --text - --json B --text=c --text d --text e",
        ),
        ("A --text a b -- -B", "A --text a --text b -- -B"),
    ],
)
def test_text_option_takes_values_up_to_next_option(arguments, expected_arguments):
    assert repeat_text_option(arguments.split()) == expected_arguments.split()
