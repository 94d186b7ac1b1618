# Two MiniLMs on one CPU core with bf16 in about 25 minutes. The model's README lists the departures from the paper.
extends: baseline # The grammar parser's.
stages:
  sqlbert:
    module: hiesql-sqlbert
    argument: sqlbert
    own_model: true
    model:
      encoder: sentence-transformers/all-MiniLM-L6-v2
      encoder_config: {attention_probs_dropout_prob: 0.0}
      train_embeddings: false
      max_length: 96
      lr: 1.0e-3
      encoder_lr: 2.0e-4
    data: {batch_size: 16}
    trainer: {max_steps: 220}
  finetune:
    model: {decoder_dropout: 0.1, repeat_encoder: false, lr: 1.2e-3, beam: 3}
    trainer: {max_steps: 1080}
sample:
  stages:
    sqlbert:
      trainer: {max_steps: 15}
without_encoder:
  stages:
    sqlbert:
      model:
        encoder: random
        encoder_config: {hidden_size: 128, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 512}
        train_embeddings: true
