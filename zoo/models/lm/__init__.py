"""A causal language model, as a baseline for all three tasks."""
