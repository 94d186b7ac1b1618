# From scratch, on two CPU cores. All six models have this width and search.
data: {name: chart2text, batch_size: 24}
model: {width: 256, max_records: 72, marks: true, sort_rows: true, stop_penalty: 2.0, no_repeat: 8, checked: true}
trainer: {max_steps: 2600, gradient_clip_val: 1.0, val_check_interval: 1300, limit_val_batches: 2}
adapting:
  model: {lr: 5.0e-4}
  trainer: {max_steps: 100, val_check_interval: null}
sample:
  trainer: {max_steps: 200, val_check_interval: 100}
wikibio:
  model: {checked: false} # The checker is made for charts.
rotowire: &games
  data: {batch_size: 4}
  model: {max_records: 768, max_length: 600, sort_rows: false, checked: false}
rotowire-valid: *games
mlb: *games
