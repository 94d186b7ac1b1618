# As Chart2Text trains it: one encoder layer, whole cells as symbols, and no title.
data: {name: chart2text, batch_size: 32}
model: {encoder_layers: 1, whole_cells: true, title: false, min_count: 1, lr: 1.0e-4, weight_decay: 0.0, warmup: 0.07}
trainer: {max_steps: 14320, gradient_clip_val: 5.0, val_check_interval: 1790}
rotowire:
  data: {batch_size: 6}
  model: {max_records: 768, max_length: 600}
