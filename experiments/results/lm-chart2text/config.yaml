name: lm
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
    module: lm-caption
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
      muon: false
      warmup: 0.05
      checked: false
      strict: false
      own_names: false
      encoder: HuggingFaceTB/SmolLM2-135M-Instruct
      encoder_config: null
      max_length: 256
      max_target: 192
      beam: 1
      greedy_first: true
      margin: 4.0
      length_penalty: 1.0
      shots: 0
      lora_rank: 16
      lora_alpha: 32
      lora_dropout: 0.0
      stop_penalty: 1.0
    data:
      name: chart2text
      batch_size: 4
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      max_steps: 420
      gradient_clip_val: 1.0
