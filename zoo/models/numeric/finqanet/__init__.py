"""FinQANet, the baseline for numeric questions over a report."""
