"""`probes.compare` and its report."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from rich.console import RenderableType

from bpe.formats.output_files import write_text
from probes.comparison import run_comparison
from probes.comparison.diagnostics import ComparisonDiagnostics
from probes.reports.base import Report, wrap_result
from probes.views.compare.charts import plot_comparison, plot_model_curves
from probes.views.compare.report import build_page_report, build_terminal_report
from probes.views.compare.serialization import build_json_report, render_csv
from probes.views.html import render_blocks, render_document
from probes.views.matplotlib_figures import save_figure
from probes.views.terminal import TerminalReport

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type FilePath = str | PathLike[str]


class ComparisonReport(ComparisonDiagnostics, Report):
    def __rich__(self) -> RenderableType:
        return TerminalReport(list(build_terminal_report(self)))

    def _repr_html_(self) -> str:
        return render_blocks(build_page_report(self))

    def to_dict(self, probes: bool = False) -> dict[str, Any]:
        """Return the JSON report, including all probes if `probes` is true."""
        return build_json_report(self, include_probes=probes)

    def plot(self) -> Figure:
        return plot_comparison(self)

    def save_chart(self, path: FilePath) -> None:
        """Write SVG, PNG or PDF, according to the extension of `path`."""
        save_figure(self.plot(), path)

    def save_model_chart(self, path: FilePath) -> None:
        save_figure(plot_model_curves(self), path)

    def save_page(self, path: FilePath) -> None:
        write_text(path, render_document("Tokenizers compared", self._repr_html_()))

    def save_csv(self, path: FilePath) -> None:
        write_text(path, render_csv(self))


compare = wrap_result(run_comparison, ComparisonReport)
