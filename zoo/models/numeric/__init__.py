"""Models for numeric questions, a folder for each paper."""
