name: sqar
preset: best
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
  paraphrase:
    module: sqar-paraphrasing
    argument: pretrained
    feeds: {}
    skip: true
    init: null
    own_data: true
    own_model: false
    seed: null
    model:
      lr: 0.001
      encoder_lr: 5.0e-05
      layer_decay: 1.0
      weight_decay: 0.01
      muon: false
      warmup: 0.1
      encoder: sentence-transformers/all-MiniLM-L12-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      max_length: 256
      elements: false
      syntax_size: 256
      decoder_size: 100
      negatives: 5
    data:
      name: quora
      batch_size: 32
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 300
  finetune:
    module: sqar
    argument: null
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    seed: null
    model:
      lr: 0.002
      encoder_lr: 0.00015
      layer_decay: 0.95
      weight_decay: 0.01
      muon: true
      warmup: 0.1
      encoder: sentence-transformers/all-MiniLM-L12-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      marks: true
      types: true
      cells: true
      meanings: true
      packed_headers: true
      elements: false
      syntax_size: 256
      decoder_size: 100
      negatives: 5
      pretrained: null
      grammar: wide
      dropout: 0.1
      hide_cells: 0.1
      tally: true
      in_batch: true
      classifier: false
      values_first: true
      pointer_cues: true
      swap_to: 48000
      index_size: null
      neighbours: 50
      temperature: 1.0
      beam: 3
      execution_guided: false
    data:
      name: everyday-tables
      batch_size: 32
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 1500
      val_check_interval: null
      limit_val_batches: 2
