"""Reading users' files as tables and pages. Nothing here needs torch."""
