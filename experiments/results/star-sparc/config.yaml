name: star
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
  pretrain:
    module: star-pretraining
    argument: pretrained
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
      muon: false
      warmup: 0.1
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      type_words: false
      marks: true
      schema_sample: 32
      state_noise: 0.0
      sst: true
      udt: true
      mlm: true
      rtd: false
      generator: random
      semantic_share: 0.5
      temperature: 0.05
      two_views: false
      weighting: learned
    data:
      name: sparc
      batch_size: 6
      size: null
      subset: random
      goals: false
      first_turns: false
      synthetic: 6
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 200
      val_check_interval: null
  finetune:
    module: star
    argument: null
    feeds: {}
    skip: false
    init: null
    own_data: false
    own_model: false
    seed: null
    model:
      lr: 0.0012
      encoder_lr: 0.0003
      layer_decay: 0.85
      weight_decay: 0.01
      muon: true
      warmup: 0.05
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      max_length: 512
      type_words: false
      marks: true
      schema_sample: 36
      state_noise: 0.25
      pretrained: null
      grammar: spider
      width: 256
      heads: 8
      relation_layers: 2
      line_graph: false
      decoder_layers: 2
      dropout: 0.1
      pointer_cues: true
      beam: 4
      sst_weight: 0.5
    data:
      name: sparc
      batch_size: 16
      size: null
      subset: random
      goals: true
      first_turns: false
      synthetic: 0
      workers: null
      encoding: null
    trainer:
      gradient_clip_val: 1.0
      max_steps: 1400
      val_check_interval: null
      limit_val_batches: 1
