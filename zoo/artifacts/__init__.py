"""What a run leaves for others to use: the export, its model card, and the Hub."""
