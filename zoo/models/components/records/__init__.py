"""What the caption models that read a chart as records share."""
