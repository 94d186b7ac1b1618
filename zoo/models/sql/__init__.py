"""Text-to-SQL models, a folder for each paper."""
