"""A relation-aware encoder under a grammar decoder: the text-to-SQL parser that papers build on."""
