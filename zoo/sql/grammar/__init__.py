"""SQL as a sequence of actions: the grammar that offers them, and the oracle that finds those of a gold query."""
