"""Train several variants on the same text, and measure each tokenizer on held-out text.

Reading order: runner, variants, holdout, training, token_counts, result_rows, verdicts, results, diagnostics.
"""

from probes.comparison.model_results import ModelOptions
from probes.comparison.results import Comparison
from probes.comparison.runner import run_comparison
from probes.comparison.verdicts import Verdict

__all__ = ["Comparison", "ModelOptions", "Verdict", "run_comparison"]
