"""The metrics of the `sql` task."""
