"""`probes.validate` and its report."""

from rich.console import RenderableType

from probes.checks.validation import validate_tokenizer
from probes.checks.validation_results import ValidationResult
from probes.reports.base import Report, wrap_result
from probes.views.html import render_blocks
from probes.views.terminal import TerminalReport
from probes.views.validation_report import build_report


class ValidationReport(ValidationResult, Report):
    def __rich__(self) -> RenderableType:
        return TerminalReport(list(build_report(self)))

    def _repr_html_(self) -> str:
        return render_blocks(build_report(self))


validate = wrap_result(validate_tokenizer, ValidationReport)
