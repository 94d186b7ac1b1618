"""T5, the text-to-text baseline for all three tasks."""
