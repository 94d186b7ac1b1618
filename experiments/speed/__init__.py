"""Each model's speed beside a stock baseline. `make bench` runs it, and docs/speed.md has the method."""
