name: t5
preset: small
seed: 0
checkpoint_every: 200
gradient_checkpointing: false
wandb_text: false
wandb_export: false
metrics: []
stages:
  train:
    module: t5
    argument: null
    skip: false
    init: null
    own_data: false
    model:
      encoder: google-t5/t5-small
      encoder_config:
        dropout_rate: 0.0
      max_length: 256
      max_target: 192
      beam: 4
      greedy_first: true
      margin: 4.0
      length_penalty: 1.0
      lr: 0.001
      encoder_lr: 0.0001
      layer_decay: 1.0
      weight_decay: 0.01
      warmup: 0.05
    data:
      name: wikisql
      batch_size: 8
      size: 881
      subset: random
      goals: false
      synthetic: 0
      workers: null
    trainer:
      max_steps: 330
      gradient_clip_val: 1.0
