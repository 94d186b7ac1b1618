"""Logging to W&B, and its dashboard."""
