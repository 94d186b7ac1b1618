# SmolLM2-135M, for up to half an hour on one CPU core with bf16.
data:
  name: sparc
  batch_size: 4
model:
  encoder: HuggingFaceTB/SmolLM2-135M-Instruct
  max_length: 256
  beam: 2
  lr: 1.0e-3
  warmup: 0.05
trainer:
  max_steps: 640
  gradient_clip_val: 1.0
adapting:
  model: {lr: 3.0e-4}
  trainer: {max_steps: 100}
sparc: &conversations # The same data as STAR's.
  data: {goals: true}
cosql: *conversations
wikisql: &tables
  data: {size: 881}
  trainer: {max_steps: 880}
wikisql-1000: *tables
finqa:
  trainer: {max_steps: 420}
chart2text: &charts
  model: {beam: 1, stop_penalty: 1.0, checked: true}
  trainer: {max_steps: 420}
chart2text-80-5-15: *charts
rotowire: &games
  data: {batch_size: 1}
  model: {max_length: 1024, max_target: 1024}
rotowire-valid: *games
mlb: *games
sample: &short
  trainer: {max_steps: 100}
table-sample: *short
page-sample: *short
chart-sample:
  <<: *short
  model: {checked: true}
without_encoder:
  model:
    encoder: random
    encoder_config:
      {hidden_size: 128, head_dim: 32, intermediate_size: 384, num_attention_heads: 4, num_key_value_heads: 4, num_hidden_layers: 2}
    lora_rank: 0
    lr: 3.0e-3
