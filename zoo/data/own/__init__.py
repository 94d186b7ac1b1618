"""Users' own examples, as JSON Lines: one format for each task."""
