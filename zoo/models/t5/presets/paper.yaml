# T5-base, for a GPU. The baseline has no paper of its own, so this is only a larger size with a usual schedule.
data:
  name: sparc
  batch_size: 32
model:
  encoder: google-t5/t5-base
  lr: 3.0e-4
trainer:
  max_steps: 20000
  gradient_clip_val: 1.0
  val_check_interval: 2000
rotowire: &games
  data: {batch_size: 8}
  model: {max_length: 1024, max_target: 1024}
rotowire-valid: *games
mlb: *games
