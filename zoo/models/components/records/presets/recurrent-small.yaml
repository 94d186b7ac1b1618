extends: small
model: {dropout: 0.2, lr: 3.0e-3, warmup: 0.03}
