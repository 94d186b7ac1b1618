"""From a user's files to a database and its keys."""
