name: t5
preset: small
seed: 0
checkpoint_every: null
gradient_checkpointing: false
wandb_text: false
wandb_export: false
monitor: null
patience: null
split: null
metrics: []
stages:
  train:
    module: t5
    argument: null
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    seed: null
    model:
      lr: 0.001
      encoder_lr: 0.0001
      layer_decay: 1.0
      weight_decay: 0.01
      warmup: 0.05
      encoder: google-t5/t5-small
      encoder_config:
        dropout_rate: 0.0
      max_length: 256
      max_target: 192
      beam: 4
      greedy_first: true
      margin: 4.0
      length_penalty: 1.0
    data:
      name: sparc
      batch_size: 8
      size: null
      subset: random
      goals: true
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      max_steps: 480
      gradient_clip_val: 1.0
