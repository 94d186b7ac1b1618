"""DataTrans: a Transformer with content selection."""
