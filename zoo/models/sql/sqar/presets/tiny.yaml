# For tests: a few random layers, seconds of training, and no download.
data:
  name: sample
model:
  encoder: random
  encoder_config: {hidden_size: 64, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 128}
  elements: false
  syntax_size: 32
  decoder_size: 32
trainer:
  gradient_clip_val: 1.0
stages:
  paraphrase:
    module: sqar-paraphrasing
    argument: pretrained
    skip: true
    own_data: true
    model: {encoder_lr: 1.0e-3}
    data: {name: sample, batch_size: 8}
    trainer: {max_steps: 10}
  finetune:
    model:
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
      swap_to: 60
      temperature: 1.0
      beam: 2
      lr: 5.0e-3
      encoder_lr: 3.0e-3
    data: {batch_size: 16}
    trainer: {max_steps: 100}
