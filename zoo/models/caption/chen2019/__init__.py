"""Chen2019: convolutions and an attentive LSTM."""
