"""Parts for models that write WikiSQL's language: one question about one table, with values cut from its text."""
