"""Whether a text can still become a query on a database, judged piece by piece as a model writes it."""
