"""Studies: a grid of runs, and one table that compares them."""
