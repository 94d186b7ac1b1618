name: mgcc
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
  retriever:
    module: mgcc-retriever
    argument: retriever
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    seed: null
    model:
      lr: 0.001
      encoder_lr: 0.0002
      layer_decay: 0.9
      weight_decay: 0.01
      warmup: 0.1
      encoder: cross-encoder/ms-marco-MiniLM-L6-v2
      encoder_config:
        num_hidden_layers: 4
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      unit: rows
      compact: true
      marks: true
      dropout: 0.1
      packed: true
      shortlist: 4
      negatives: 3
      context_weight: 2.0
    data:
      name: finqa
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
      max_steps: 450
      val_check_interval: 450
      limit_val_batches: 4
  generator:
    module: mgcc
    argument: null
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    seed: null
    model:
      lr: 0.001
      encoder_lr: 0.00025
      layer_decay: 0.9
      weight_decay: 0.01
      warmup: 0.1
      encoder: cross-encoder/ms-marco-MiniLM-L6-v2
      encoder_config:
        num_hidden_layers: 4
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      max_length: 384
      unit: rows
      compact: true
      marks: true
      dropout: 0.1
      retriever: null
      from_retriever: false
      facts: 6
      cell_features: true
      pointer_cues: true
      any_order: true
      any_mention: true
      beam: 5
      sem: true
      row: true
      col: true
      val: true
      pooling: mean
      balance: 0.9
      temperature: 0.1
      most_positives: 20
      most_negatives: 10
    data:
      name: finqa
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
      max_steps: 1700
      val_check_interval: 850
      limit_val_batches: 4
