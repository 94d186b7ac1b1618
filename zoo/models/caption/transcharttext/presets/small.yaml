# From scratch, on two CPU cores. The model's README lists the departures from the paper.
data:
  name: chart2text
  batch_size: 24
model:
  width: 256
  heads: 4
  encoder_layers: 1
  decoder_layers: 3
  dropout: 0.15
  max_records: 72
  min_count: 3
  pre_norm: true
  tied_words: true
  marks: true
  sort_rows: true
  pointers: true
  neighbours: 6
  strict: true
  groups: 1
  stop_penalty: 2.0
  no_repeat: 8
  lr: 1.5e-3
  weight_decay: 0.05
  warmup: 0.06
trainer:
  max_steps: 2600
  gradient_clip_val: 1.0
  val_check_interval: 1300
  limit_val_batches: 2
adapting:
  model: {lr: 5.0e-4}
  trainer: {max_steps: 100, val_check_interval: null}
sample:
  trainer: {max_steps: 200, val_check_interval: 100}
wikibio:
  model: {max_length: 60, sort_rows: false}
rotowire:
  data: {batch_size: 4}
  model: {max_records: 768, max_length: 600, sort_rows: false, neighbours: 0}
