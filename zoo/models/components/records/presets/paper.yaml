# The width of TransChartText's paper, which is the default, and 80 epochs. The optimiser follows Chart2Text, with a warm-up.
data: {name: chart2text, batch_size: 32}
model: {lr: 1.0e-4, weight_decay: 0.0, warmup: 0.07}
trainer: {max_steps: 14320, gradient_clip_val: 5.0, val_check_interval: 1790}
rotowire: &games
  data: {batch_size: 6}
  model: {max_records: 768, max_length: 600}
rotowire-valid: *games
mlb: *games
