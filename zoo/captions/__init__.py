"""What a caption can say about a table, and whether the table supports it. No torch."""
