"""Numeric questions over pages of reports."""
