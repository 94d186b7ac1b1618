extends: tiny
model: {width: 32, heads: 2, encoder_layers: 1, beam: 2, lr: 1.0e-2}
