"""Combine a result with its views. Results cannot import the views, which import the results."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from io import StringIO
from typing import Any

from rich.console import Console, RenderableType


class Report(ABC):
    @abstractmethod
    def __rich__(self) -> RenderableType: ...

    @abstractmethod
    def _repr_html_(self) -> str: ...

    def __str__(self) -> str:
        buffer = StringIO()
        Console(file=buffer, width=80, color_system=None, force_jupyter=False).print(self)
        return buffer.getvalue().rstrip("\n")


def wrap_result[**Parameters, ReportType: Report](
    function: Callable[Parameters, Any], report_class: type[ReportType]
) -> Callable[Parameters, ReportType]:
    """Wrap `function`, converting its dataclass result to the subclass `report_class`."""

    @wraps(function)
    def create_report(*arguments: Parameters.args, **options: Parameters.kwargs) -> ReportType:
        result = function(*arguments, **options)
        return report_class(**{field.name: getattr(result, field.name) for field in fields(result)})

    return create_report
