name: transcharttext
preset: small
seed: 0
checkpoint_every: 200
metrics: []
stages:
  train:
    module: transcharttext
    argument: null
    skip: false
    init: null
    own_data: false
    model:
      variables: true
      position_layer:
      - recurrent
      - convolutional
      - feed_forward
      pointers: true
      neighbours: 6
      beam: 6
      groups: 1
      heads: 4
      encoder_layers: 1
      decoder_layers: 3
      selection_weight: 1.0
      pre_norm: true
      tied_words: true
      width: 256
      dropout: 0.15
      smoothing: 0.05
      title: true
      whole_cells: false
      marks: true
      sort_rows: true
      max_records: 72
      max_length: 170
      min_count: 3
      diversity: 1.0
      length_penalty: 1.0
      stop_penalty: 2.0
      no_repeat: 8
      strict: true
      lr: 0.0015
      encoder_lr: 0.0001
      layer_decay: 1.0
      weight_decay: 0.05
      warmup: 0.06
    data:
      name: chart2text
      batch_size: 24
      size: null
      subset: random
      goals: false
      synthetic: 0
      workers: 0
    trainer:
      max_steps: 2600
      gradient_clip_val: 1.0
      val_check_interval: 1300
      limit_val_batches: 2
