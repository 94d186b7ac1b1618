"""HDTag: an attentive LSTM that is told a topic."""
