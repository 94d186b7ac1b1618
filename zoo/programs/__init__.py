"""FinQA's arithmetic language: parse, print, execute and compare."""
