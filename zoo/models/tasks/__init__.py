"""The base class of each task, which adds `ask`, `chat` or `caption` to a model."""
