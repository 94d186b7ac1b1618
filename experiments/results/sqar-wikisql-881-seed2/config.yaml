name: sqar
preset: small
seed: 2
checkpoint_every: 200
metrics: []
stages:
  paraphrase:
    module: sqar-paraphrasing
    argument: pretrained
    skip: true
    init: null
    own_data: true
    model:
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      elements: false
      max_length: 256
      syntax_size: 256
      decoder_size: 100
      negatives: 5
      lr: 0.001
      encoder_lr: 5.0e-05
      layer_decay: 1.0
      weight_decay: 0.01
      warmup: 0.1
    data:
      name: quora
      batch_size: 32
      size: null
      subset: random
      goals: false
      synthetic: 0
      workers: 0
    trainer:
      gradient_clip_val: 1.0
      max_steps: 300
  finetune:
    module: sqar
    argument: null
    skip: false
    init: null
    own_data: false
    model:
      pretrained: null
      dropout: 0.1
      marks: true
      types: true
      cells: true
      hide_cells: 0.1
      packed_headers: true
      tally: true
      in_batch: true
      values_first: true
      pointer_cues: true
      swap_to: 9700
      index_size: 5000
      neighbours: 50
      temperature: 1.0
      beam: 3
      execution_guided: false
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
        hidden_dropout_prob: 0.0
      train_embeddings: false
      elements: false
      max_length: 512
      syntax_size: 256
      decoder_size: 100
      negatives: 5
      lr: 0.002
      encoder_lr: 0.0002
      layer_decay: 0.9
      weight_decay: 0.01
      warmup: 0.1
    data:
      name: wikisql
      batch_size: 24
      size: 881
      subset: random
      goals: false
      synthetic: 0
      workers: 0
    trainer:
      gradient_clip_val: 1.0
      max_steps: 400
      val_check_interval: 200
      limit_val_batches: 2
