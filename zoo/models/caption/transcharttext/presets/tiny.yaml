extends: tiny
model:
  width: 32
  heads: 2
  encoder_layers: 1
  pre_norm: true
  tied_words: true
  marks: true
  sort_rows: true
  gated: true
  pointers: true
  neighbours: 2
  lr: 1.0e-2
