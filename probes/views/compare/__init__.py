"""The report of a comparison. Reading order: report, summary, comparison_tables, charts, serialization."""
