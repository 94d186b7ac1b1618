# Qwen3-4B, for a GPU. The baseline has no paper of its own, so this is only a larger size with a usual schedule.
data:
  name: sparc
  batch_size: 8
model:
  encoder: Qwen/Qwen3-4B-Instruct-2507
  lora_dropout: 0.05
  lr: 2.0e-4
  warmup: 0.03
trainer:
  max_steps: 3000
  gradient_clip_val: 1.0
rotowire: &games
  data: {batch_size: 2}
  model: {max_length: 1024, max_target: 1024}
rotowire-valid: *games
mlb: *games
