"""What a run leaves for others to use: the export."""
