# The first four layers of MiniLM, on two CPU cores in under an hour. MGCC's README lists the departures from the paper.
data:
  name: finqa
model:
  encoder: cross-encoder/ms-marco-MiniLM-L6-v2
  encoder_config: {num_hidden_layers: 4, attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}
  compact: true
  marks: true
trainer:
  gradient_clip_val: 1.0
stages:
  retriever:
    module: mgcc-retriever
    argument: retriever
    model:
      packed: true
      shortlist: 4
      context_weight: 2.0
      train_embeddings: false
      lr: 1.0e-3
      encoder_lr: 2.0e-4
      layer_decay: 0.9
    data: {batch_size: 16}
    trainer: {max_steps: 450, val_check_interval: 450, limit_val_batches: 4}
  generator:
    model:
      facts: 6
      max_length: 384
      cell_features: true
      pointer_cues: true
      any_order: true
      any_mention: true
      beam: 5
      train_embeddings: false
      lr: 1.0e-3
      encoder_lr: 2.5e-4
      layer_decay: 0.9
    data: {batch_size: 16}
    trainer: {max_steps: 1700, val_check_interval: 850, limit_val_batches: 4}
adapting:
  model: {lr: 3.0e-4, encoder_lr: 5.0e-5}
  trainer: {max_steps: 100, val_check_interval: null}
finqa:
  stages:
    retriever:
      trainer: {max_steps: 250, val_check_interval: 250}
    generator:
      model: {muon: true}
      trainer: {max_steps: 1100, val_check_interval: 550}
sample:
  stages:
    retriever:
      trainer: {max_steps: 50, val_check_interval: 50}
    generator:
      trainer: {max_steps: 200, val_check_interval: 100}
without_encoder:
  model:
    encoder: random
    encoder_config: {hidden_size: 128, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 512}
  stages:
    retriever:
      model: {train_embeddings: true, encoder_lr: 1.0e-3}
    generator:
      model: {train_embeddings: true, encoder_lr: 1.0e-3}
