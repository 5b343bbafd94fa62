"""`probes.check` and its report."""

from rich.console import RenderableType

from probes.checks.pattern_check import PatternCheckResult, check_patterns
from probes.reports.base import Report, wrap_result
from probes.views.check_report import build_page_report, build_terminal_report
from probes.views.html import render_blocks
from probes.views.terminal import TerminalReport


class CheckReport(PatternCheckResult, Report):
    def __rich__(self) -> RenderableType:
        return TerminalReport(build_terminal_report(self))

    def _repr_html_(self) -> str:
        return render_blocks(build_page_report(self))


check = wrap_result(check_patterns, CheckReport)
