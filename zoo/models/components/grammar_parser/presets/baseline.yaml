# `small` without the switches and the data that EditSQL's family and T5 lack. STAR's baselines extend it.
extends: small
model:
  marks: false
stages:
  finetune:
    model: {pointer_cues: false}
    data: {goals: false}
    trainer: {max_steps: 850, val_check_interval: null}
