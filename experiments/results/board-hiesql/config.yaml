name: hiesql
preset: small
seed: 0
checkpoint_every: null
gradient_checkpointing: false
wandb_text: false
wandb_export: false
monitor: null
patience: null
split: dev
metrics: []
stages:
  sqlbert:
    module: hiesql-sqlbert
    argument: sqlbert
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: true
    model:
      lr: 0.001
      encoder_lr: 0.0002
      layer_decay: 1.0
      weight_decay: 0.01
      warmup: 0.1
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      max_length: 96
    data:
      name: sparc
      batch_size: 16
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 220
      val_check_interval: null
  finetune:
    module: hiesql
    argument: null
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    model:
      lr: 0.0012
      encoder_lr: 0.0003
      layer_decay: 0.85
      weight_decay: 0.01
      warmup: 0.05
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      type_words: false
      marks: false
      schema_sample: 36
      pretrained: null
      width: 256
      heads: 8
      relation_layers: 2
      line_graph: false
      decoder_layers: 1
      dropout: 0.1
      pointer_cues: false
      beam: 3
      sqlbert: null
      decoder_dropout: 0.1
      rdrop_weight: 1.0
      repeat_encoder: false
    data:
      name: sparc
      batch_size: 16
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 1080
      val_check_interval: null
      limit_val_batches: 1
