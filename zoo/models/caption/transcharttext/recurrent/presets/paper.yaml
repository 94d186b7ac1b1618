# The paper gives no settings for its baselines. These have its model's width and epochs.
data: {name: chart2text, batch_size: 32}
model: {dropout: 0.3, smoothing: 0.0, beam: 5, lr: 1.0e-3, weight_decay: 0.0, warmup: 0.01}
trainer: {max_steps: 14320, gradient_clip_val: 5.0, val_check_interval: 1790}
rotowire:
  data: {batch_size: 6}
  model: {max_records: 768, max_length: 600}
