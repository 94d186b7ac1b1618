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
    module: t5-caption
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
      strict: false
      own_names: false
      encoder: google-t5/t5-small
      encoder_config:
        dropout_rate: 0.0
      max_length: 256
      max_target: 192
      beam: 2
      greedy_first: true
      margin: 4.0
      length_penalty: 2.0
      stop_penalty: 2.0
    data:
      name: chart2text
      batch_size: 8
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      max_steps: 340
      gradient_clip_val: 1.0
