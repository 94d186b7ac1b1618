name: r2sql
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
  parser:
    module: r2sql-parser
    argument: pretrained
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    model:
      lr: 0.003
      encoder_lr: 0.0003
      layer_decay: 0.85
      weight_decay: 0.01
      warmup: 0.05
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      packed_schema: true
      schema_sample: 40
      shuffle_schema: true
      width: 160
      decoder_layers: 1
      dropout: 0.15
      beam: 5
      max_tokens: 80
      context_width: 160
      decay: 0.98
      decay_gate: true
    data:
      name: sparc
      batch_size: 4
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 1900
      val_check_interval: null
  reranker:
    module: r2sql
    argument: null
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    model:
      lr: 0.001
      encoder_lr: 0.0001
      layer_decay: 0.85
      weight_decay: 0.01
      warmup: 0.05
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      packed_schema: true
      schema_sample: 40
      shuffle_schema: true
      width: 160
      decoder_layers: 1
      dropout: 0.15
      beam: 10
      max_tokens: 80
      context_width: 160
      decay: 0.98
      decay_gate: true
      pretrained: null
      reranker: sentence-transformers/all-MiniLM-L6-v2
      reranker_config:
        num_hidden_layers: 3
        attention_probs_dropout_prob: 0.0
      reranker_length: 128
      reranked: 5
    data:
      name: sparc
      batch_size: 8
      size: 300
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 225
      val_check_interval: null
