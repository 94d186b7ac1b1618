# MiniLM on one CPU core with bf16 in under 20 minutes. The model's README lists the departures from the paper.
extends: small # The grammar parser's.
stages:
  pretrain:
    module: star-pretraining
    argument: pretrained
    model: {train_embeddings: false, schema_sample: 32, two_views: false, lr: 1.0e-3, encoder_lr: 2.0e-4, layer_decay: 0.9}
    data: {batch_size: 6, synthetic: 6}
    trainer: {max_steps: 200}
  finetune:
    model: {state_noise: 0.25, muon: true, lr: 1.2e-3}
    trainer: {max_steps: 1400, val_check_interval: 700}
adapting:
  model: {muon: false}
sample:
  stages:
    pretrain:
      data: {batch_size: 4, synthetic: 0}
      trainer: {max_steps: 15}
    finetune:
      model: {muon: false, lr: 8.0e-4}
without_encoder:
  stages:
    pretrain:
      model: {train_embeddings: true}
