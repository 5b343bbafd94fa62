"""`probes.show` and its report."""

from rich.console import RenderableType

from probes.reports.base import Report, wrap_result
from probes.views.show import render_html, render_terminal
from probes.views.token_layout import TokenLayout, build_layout


class LayoutReport(TokenLayout, Report):
    def __rich__(self) -> RenderableType:
        return render_terminal(self)

    def _repr_html_(self) -> str:
        return render_html(self)


show = wrap_result(build_layout, LayoutReport)
