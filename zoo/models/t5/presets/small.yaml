# T5-small, for about half an hour on two CPU cores.
data:
  name: sparc
  batch_size: 8
model:
  encoder: google-t5/t5-small
  encoder_config: {dropout_rate: 0.0} # The schedules are too short to gain from it.
  max_length: 256
  lr: 1.0e-3
  warmup: 0.05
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
finqa:
  trainer: {max_steps: 400}
chart2text: &charts
  model: {beam: 2, stop_penalty: 2.0, length_penalty: 2.0, checked: true}
  trainer: {max_steps: 340}
chart2text-80-5-15: *charts
rotowire: &games
  data: {batch_size: 2}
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
    encoder_config: {d_model: 128, d_kv: 32, d_ff: 512, num_heads: 4, num_layers: 2, num_decoder_layers: 2}
    lr: 3.0e-3
