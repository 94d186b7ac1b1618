name: star
preset: small
seed: 0
checkpoint_every: 200
stages:
  pretrain:
    module: star-pretraining
    argument: pretrained
    skip: false
    init: null
    model:
      sst: true
      udt: true
      mlm: true
      semantic_share: 0.5
      temperature: 0.05
      two_views: false
      weighting: learned
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      type_words: false
      marks: true
      max_length: 512
      schema_sample: 32
      state_noise: 0.0
      lr: 0.001
      encoder_lr: 0.0002
      layer_decay: 0.9
      weight_decay: 0.01
      warmup: 0.1
    data:
      name: sparc
      batch_size: 6
      size: null
      goals: false
      synthetic: 6
      workers: 0
    trainer:
      gradient_clip_val: 1.0
      max_steps: 200
  finetune:
    module: star
    argument: null
    skip: false
    init: null
    model:
      pretrained: null
      width: 256
      heads: 8
      relation_layers: 2
      decoder_layers: 2
      dropout: 0.1
      pointer_cues: true
      sst_weight: 0.5
      beam: 4
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config:
        attention_probs_dropout_prob: 0.0
      train_embeddings: false
      type_words: false
      marks: true
      max_length: 512
      schema_sample: 36
      state_noise: 0.25
      lr: 0.0008
      encoder_lr: 0.0003
      layer_decay: 0.85
      weight_decay: 0.01
      warmup: 0.05
    data:
      name: sparc
      batch_size: 16
      size: null
      goals: true
      synthetic: 0
      workers: 0
    trainer:
      gradient_clip_val: 1.0
      max_steps: 3000
      val_check_interval: 750
      limit_val_batches: 1.0
