# For tests: a few random layers, seconds of training, and no download.
data:
  name: sample
model:
  encoder: random
  encoder_config: {hidden_size: 64, num_hidden_layers: 1, num_attention_heads: 4, intermediate_size: 128}
  compact: true
  marks: true
trainer:
  gradient_clip_val: 1.0
stages:
  retriever:
    module: mgcc-retriever
    argument: retriever
    model: {packed: true, shortlist: 3, lr: 5.0e-3, encoder_lr: 3.0e-3}
    data: {batch_size: 8}
    trainer: {max_steps: 40}
  generator:
    model:
      from_retriever: true
      cell_features: true
      pointer_cues: true
      any_order: true
      any_mention: true
      beam: 2
      lr: 5.0e-3
      encoder_lr: 3.0e-3
    data: {batch_size: 16}
    trainer: {max_steps: 100}
