"""`probes.probe` and its report."""

from rich.console import RenderableType

from probes.measures import ProbeResult, run_probes
from probes.reports.base import Report, wrap_result
from probes.views.html import render_blocks
from probes.views.probe import build_page_report, build_terminal_report
from probes.views.terminal import TerminalReport


class ProbeReport(ProbeResult, Report):
    def __rich__(self) -> RenderableType:
        return TerminalReport(list(build_terminal_report(self)))

    def _repr_html_(self) -> str:
        return render_blocks(build_page_report(self))


probe = wrap_result(run_probes, ProbeReport)
