# T5-3B with the paper's rate, batch and search, for a large GPU. The steps are ours. It has not been run.
data:
  name: spider
  batch_size: 5
model:
  encoder: google-t5/t5-3b
  lr: 1.0e-4
  warmup: 0.0
  weight_decay: 0.0
  beam: 4
  checking: guards
  top_k: 2
trainer:
  max_steps: 2000
  accumulate_grad_batches: 410
  gradient_clip_val: 1.0
  val_check_interval: 82000
cosql:
  data: {goals: true}
