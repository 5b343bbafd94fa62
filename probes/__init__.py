"""Compare pre-tokenization patterns, measure tokenizers, and display how they encode text."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["check", "compare", "probe", "show", "validate"]

if TYPE_CHECKING:
    from probes.reports.check import check
    from probes.reports.compare import compare
    from probes.reports.probe import probe
    from probes.reports.show import show
    from probes.reports.validate import validate
else:
    # Each function is imported on first use, so that `bpelab --help` does not load numba.
    def __getattr__(attribute_name: str) -> object:
        if attribute_name not in __all__:
            raise AttributeError(f"module 'probes' has no attribute {attribute_name!r}")
        return getattr(import_module(f"probes.reports.{attribute_name}"), attribute_name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
