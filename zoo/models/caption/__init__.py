"""Caption models, a folder for each paper."""
