# Trained exactly as the small preset of t5 is, so that the two differ only in their search.
data:
  name: sparc
  batch_size: 8
model:
  encoder: google-t5/t5-small
  encoder_config: {dropout_rate: 0.0}
  max_length: 256
  lr: 1.0e-3
  warmup: 0.05
  top_k: 16 # A model this weak often has no valid token among its first two.
trainer:
  max_steps: 480
  gradient_clip_val: 1.0
adapting:
  model: {lr: 3.0e-4}
  trainer: {max_steps: 100}
sparc: &conversations # The same data as STAR's.
  data: {goals: true}
cosql: *conversations
wikisql:
  data: {size: 881}
  trainer: {max_steps: 330}
sample: &short
  trainer: {max_steps: 100}
table-sample: *short
without_encoder:
  model:
    encoder: random
    encoder_config: {d_model: 128, d_kv: 32, d_ff: 512, num_heads: 4, num_layers: 2, num_decoder_layers: 2}
    lr: 3.0e-3
