# For your own database: all the training splits, the wide grammar and a larger network, on two CPU cores.
extends: small
data:
  name: sparc+cosql+spider+spider-syn+everyday
model:
  encoder: sentence-transformers/all-MiniLM-L12-v2
  encoder_config: {attention_probs_dropout_prob: 0.0}
stages:
  pretrain:
    own_data: true # Its objectives need conversations.
    model: {encoder_lr: 1.5e-4, layer_decay: 0.95}
    data: {name: sparc+cosql+everyday, synthetic: 0}
  finetune:
    model: {grammar: wide, line_graph: true, encoder_lr: 2.5e-4, layer_decay: 0.92}
    data: {batch_size: 32, goals: false} # The goal questions are Spider's.
    trainer: {max_steps: 3700, val_check_interval: null}
adapting:
  model: {muon: true}
