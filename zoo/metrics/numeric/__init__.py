"""The metrics of the `numeric` task."""
