"""Tables with captions."""
