# For tests: seconds of training.
data: {name: sample, batch_size: 16}
model: {decoder_layers: 1, max_records: 48, max_length: 50, min_count: 1}
trainer: {max_steps: 60, gradient_clip_val: 1.0}
