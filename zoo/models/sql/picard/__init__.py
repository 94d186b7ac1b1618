"""PICARD (Scholak et al., 2021): T5, with a parser that rejects tokens during beam search."""
