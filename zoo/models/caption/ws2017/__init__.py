"""WS2017: an attentive LSTM that copies."""
