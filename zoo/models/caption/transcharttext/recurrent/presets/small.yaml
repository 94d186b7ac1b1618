# The width, the input, the steps and the search of TransChartText's small preset.
data: {name: chart2text, batch_size: 24}
model:
  width: 256
  dropout: 0.2
  max_records: 72
  marks: true
  sort_rows: true
  stop_penalty: 2.0
  no_repeat: 8
  lr: 3.0e-3
  warmup: 0.03
trainer: {max_steps: 2600, gradient_clip_val: 1.0, val_check_interval: 1300, limit_val_batches: 2}
adapting:
  model: {lr: 5.0e-4}
  trainer: {max_steps: 100, val_check_interval: null}
sample:
  trainer: {max_steps: 200, val_check_interval: 100}
rotowire:
  data: {batch_size: 4}
  model: {max_records: 768, max_length: 600, sort_rows: false}
