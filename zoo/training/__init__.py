"""The one training loop: configuration, stages, tracking and the run folder."""
