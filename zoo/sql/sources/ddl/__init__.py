"""Reading a schema from SQL statements, as any engine dumps them."""
