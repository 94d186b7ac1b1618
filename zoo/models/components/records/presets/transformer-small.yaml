extends: small
model:
  heads: 4
  encoder_layers: 1
  decoder_layers: 3
  dropout: 0.15
  pre_norm: true
  tied_words: true
  lr: 1.5e-3
  weight_decay: 0.05
  warmup: 0.06
