"""IST-SQL: tracking the states of schema items and keywords (Wang et al., 2021)."""
