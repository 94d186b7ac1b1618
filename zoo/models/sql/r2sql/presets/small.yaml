# On one CPU core with bf16 in about 25 minutes. The parser has MiniLM, and the reranker its first three layers.
data:
  name: sparc
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  encoder_config: {attention_probs_dropout_prob: 0.0} # Without it, the CPU can use the fused attention kernel.
  packed_schema: true
  width: 160
  decoder_layers: 1
  context_width: 160
  decay_gate: true
trainer:
  gradient_clip_val: 1.0
stages:
  parser:
    module: r2sql-parser
    argument: pretrained
    model: &parsing
      train_embeddings: false
      schema_sample: 40
      shuffle_schema: true
      dropout: 0.15
      lr: 3.0e-3
      encoder_lr: 3.0e-4
      layer_decay: 0.85
      warmup: 0.05
    data: {batch_size: 4}
    trainer: {max_steps: 1900}
  reranker:
    model:
      <<: *parsing # For --init, which trains the parser in this stage.
      reranker: sentence-transformers/all-MiniLM-L6-v2
      reranker_config: {num_hidden_layers: 3, attention_probs_dropout_prob: 0.0}
      beam: 10
      lr: 1.0e-3
      encoder_lr: 1.0e-4
    data: {batch_size: 8, size: 300}
    trainer: {max_steps: 225}
adapting:
  model: {lr: 5.0e-4, encoder_lr: 5.0e-5}
  data: {size: null}
  trainer: {max_steps: 100}
sample:
  stages:
    parser:
      trainer: {max_steps: 300}
    reranker:
      data: {size: 100}
      trainer: {max_steps: 50}
without_encoder:
  model:
    encoder: random
    encoder_config: &random {hidden_size: 128, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 512}
  stages:
    parser:
      model: {train_embeddings: true}
    reranker:
      model: {train_embeddings: true, reranker: random, reranker_config: *random}
