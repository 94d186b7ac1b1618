"""Matching a question's words to a schema or a page, without a network."""
