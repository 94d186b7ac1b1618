"""MGCC: multi-granularity cell contrast for numeric questions over a report."""
