# The model's README lists the departures from the paper.
extends: transformer-small
model: {gated: true, marks: false, min_count: 3, pointers: true, neighbours: 6, strict: true, groups: 1}
chart2text:
  model: {muon: true, lr: 2.0e-3, dropout: 0.1}
  trainer: {max_steps: 1400, val_check_interval: 700}
wikibio:
  model: {max_length: 60, sort_rows: false}
rotowire: &games
  model: {neighbours: 0}
rotowire-valid: *games
mlb: *games
