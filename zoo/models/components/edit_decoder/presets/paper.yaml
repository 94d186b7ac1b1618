# The sizes and rates of EditSQL's code, for a GPU: one conversation a step, for as many steps as its best epoch took.
data:
  name: sparc
model:
  encoder: google-bert/bert-base-uncased
stages:
  train:
    model: {beam: 1, lr: 1.0e-3, encoder_lr: 1.0e-5, weight_decay: 0.0, warmup: 0.0}
    data: {batch_size: 1}
    trainer: {max_steps: 96768, val_check_interval: 3024}
cosql:
  stages:
    train:
      trainer: {max_steps: 28041, val_check_interval: 2157}
