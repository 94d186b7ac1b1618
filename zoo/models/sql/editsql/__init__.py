"""EditSQL: conversational text-to-SQL by editing the previous query (Zhang et al., 2019)."""
