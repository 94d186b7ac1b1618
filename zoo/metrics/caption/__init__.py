"""The metrics of the `caption` task."""
