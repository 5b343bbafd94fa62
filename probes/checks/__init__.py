"""Pass-or-fail checks: pattern analysis, and validation of token ids against reference libraries."""
