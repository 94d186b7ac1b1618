# For tests: a few random layers, seconds of training, and no download.
data:
  name: sample
  batch_size: 8
model:
  encoder: random
  encoder_config:
    {hidden_size: 48, head_dim: 12, intermediate_size: 96, num_attention_heads: 4, num_key_value_heads: 2, num_hidden_layers: 2, initializer_range: 0.15}
  lora_dropout: 0.01
  max_length: 64
  max_target: 64
  beam: 2
  lr: 1.0e-2
trainer:
  max_steps: 60
  gradient_clip_val: 1.0
