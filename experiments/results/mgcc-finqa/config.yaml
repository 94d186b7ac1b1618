name: mgcc
preset: small
seed: 0
checkpoint_every: 200
metrics: []
stages:
  retriever:
    module: mgcc-retriever
    argument: retriever
    skip: false
    init: null
    own_data: false
    model:
      packed: true
      shortlist: 4
      negatives: 3
      context_weight: 2.0
      unit: rows
      compact: true
      marks: true
      max_length: 512
      dropout: 0.1
      encoder: cross-encoder/ms-marco-MiniLM-L6-v2
      encoder_config:
        num_hidden_layers: 4
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      lr: 0.001
      encoder_lr: 0.0002
      layer_decay: 0.9
      weight_decay: 0.01
      warmup: 0.1
    data:
      name: finqa
      batch_size: 16
      size: null
      subset: random
      goals: false
      synthetic: 0
      workers: 0
    trainer:
      gradient_clip_val: 1.0
      max_steps: 450
      val_check_interval: 450
      limit_val_batches: 4
  generator:
    module: mgcc
    argument: null
    skip: false
    init: null
    own_data: false
    model:
      sem: true
      row: true
      col: true
      val: true
      pooling: mean
      balance: 0.9
      temperature: 0.1
      most_positives: 20
      most_negatives: 10
      retriever: null
      from_retriever: true
      facts: 6
      cell_features: true
      pointer_cues: true
      any_order: true
      any_mention: true
      beam: 5
      unit: rows
      compact: true
      marks: true
      max_length: 384
      dropout: 0.1
      encoder: cross-encoder/ms-marco-MiniLM-L6-v2
      encoder_config:
        num_hidden_layers: 4
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      lr: 0.001
      encoder_lr: 0.00025
      layer_decay: 0.9
      weight_decay: 0.01
      warmup: 0.1
    data:
      name: finqa
      batch_size: 16
      size: null
      subset: random
      goals: false
      synthetic: 0
      workers: 0
    trainer:
      gradient_clip_val: 1.0
      max_steps: 1700
      val_check_interval: 850
      limit_val_batches: 4
