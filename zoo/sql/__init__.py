"""Schemas, query trees, guarded execution and conversation synthesis. Nothing here needs torch."""
