# For tests: one random layer, seconds of training, and no download.
data:
  name: sample
model:
  encoder: random
  encoder_config: {hidden_size: 48, num_hidden_layers: 1, num_attention_heads: 2, intermediate_size: 64}
  packed_schema: true
  width: 48
  decoder_layers: 1
trainer:
  gradient_clip_val: 1.0
stages:
  train:
    model: {dropout: 0.05, beam: 2, max_tokens: 40, lr: 1.0e-2, encoder_lr: 3.0e-3}
    data: {batch_size: 4}
    trainer: {max_steps: 60}
