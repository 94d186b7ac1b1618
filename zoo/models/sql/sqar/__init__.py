"""SQAR: text-to-SQL from few examples, by retrieving a pattern and grounding it (Hwang et al., 2020)."""
