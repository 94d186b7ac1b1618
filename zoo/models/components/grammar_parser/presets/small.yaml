# MiniLM on two CPU cores. The parser's README explains each switch.
data:
  name: sparc
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  encoder_config: {attention_probs_dropout_prob: 0.0} # Without it, the CPU can use the fused attention kernel.
  type_words: false
  marks: true
trainer:
  gradient_clip_val: 1.0
stages:
  finetune:
    model:
      train_embeddings: false
      schema_sample: 36
      pointer_cues: true
      lr: 8.0e-4
      encoder_lr: 3.0e-4
      layer_decay: 0.85
      warmup: 0.05
    data: {batch_size: 16, goals: true}
    trainer: {max_steps: 3000, val_check_interval: 750, limit_val_batches: 1}
adapting:
  model: {lr: 2.0e-4, encoder_lr: 5.0e-5}
  trainer: {max_steps: 100, val_check_interval: null}
sample:
  stages:
    finetune:
      data: {batch_size: 12}
      trainer: {max_steps: 110}
without_encoder:
  model:
    encoder: random
    encoder_config: {hidden_size: 128, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 512}
  stages:
    finetune:
      model: {train_embeddings: true}
