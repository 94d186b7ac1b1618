"""The tests of each paper's own claims. docs/claims.md has their verdicts."""
