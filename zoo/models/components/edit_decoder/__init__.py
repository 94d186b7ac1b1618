"""What EditSQL, IGSQL, IST-SQL and R2SQL share: encoders of a conversation, and a decoder that edits the last query."""
