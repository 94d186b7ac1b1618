# For tests: trained as the tiny preset of t5 is, with a narrower search.
data:
  name: sample
  batch_size: 8
model:
  encoder: random
  encoder_config: {d_model: 48, d_kv: 12, d_ff: 96, num_heads: 4, num_layers: 2, num_decoder_layers: 2, dropout_rate: 0.01}
  max_length: 64
  max_target: 64
  beam: 1
  top_k: 16
  lr: 7.0e-3
trainer:
  max_steps: 60
  gradient_clip_val: 1.0
