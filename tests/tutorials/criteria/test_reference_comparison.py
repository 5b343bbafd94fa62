import pytest

from tutorials.criteria.errors import WrongResultError
from tutorials.criteria.reference_comparison import DifferentialCheck


def test_check_selects_hint_that_matches_every_failure():
    hints = {
        "odd": lambda failure: failure.arguments[0] % 2,
        "large": lambda failure: failure.arguments[0] > 4,
    }
    with pytest.raises(WrongResultError, match=r"abs\(5\)") as exception_info:
        DifferentialCheck(abs, [[3], [7], [8]], hints)(lambda argument: min(argument, 4))
    assert exception_info.value.hint == "large"


def test_check_stops_at_first_memory_error():
    received_arguments = []

    def exhaust_memory(argument):
        received_arguments.append(argument)
        raise MemoryError

    with pytest.raises(MemoryError):
        DifferentialCheck(abs, [[3], [7]])(exhaust_memory)
    assert received_arguments == [3]
