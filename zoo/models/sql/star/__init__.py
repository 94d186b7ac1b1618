"""STAR: SQL-guided pretraining for conversational text-to-SQL (Cai et al., 2022)."""
