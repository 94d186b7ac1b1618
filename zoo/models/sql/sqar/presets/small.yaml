# MiniLM on two CPU cores in about ten minutes. The model's README lists the departures from the paper.
extends: paper
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0} # No input is seen twice.
  elements: false
stages:
  paraphrase:
    model: {train_embeddings: false, lr: 1.0e-3, encoder_lr: 5.0e-5, weight_decay: 0.01}
    data: {batch_size: 32}
    trainer: {max_steps: 300}
  finetune:
    model:
      train_embeddings: false
      max_length: 512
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
      lr: 2.0e-3
      encoder_lr: 2.0e-4
      layer_decay: 0.9
      weight_decay: 0.01
    data: {batch_size: 24}
    trainer: {max_steps: 400, val_check_interval: 200}
adapting:
  model: {lr: 5.0e-4, encoder_lr: 5.0e-5, swap_to: 2400}
  trainer: {max_steps: 100, val_check_interval: null}
sample:
  stages:
    paraphrase:
      data: {name: sample}
      trainer: {max_steps: 10}
    finetune:
      model: {swap_to: 3600}
      trainer: {max_steps: 150, val_check_interval: 75}
without_encoder:
  model:
    encoder: random
    encoder_config: {hidden_size: 128, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 512}
  stages:
    paraphrase:
      model: {train_embeddings: true}
    finetune:
      model: {train_embeddings: true, encoder_lr: 1.0e-3}
