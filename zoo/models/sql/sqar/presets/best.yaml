# For your own table: everyday wording, the wide patterns and a larger encoder, on two CPU cores.
extends: small
data:
  name: everyday-tables
model:
  encoder: sentence-transformers/all-MiniLM-L12-v2
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}
stages:
  finetune:
    model:
      grammar: wide
      meanings: true
      swap_to: 48000
      index_size: null
      muon: true
      encoder_lr: 1.5e-4
      layer_decay: 0.95
    data: {batch_size: 32}
    trainer: {max_steps: 1500, val_check_interval: null}
wikisql:
  data: {size: null}
