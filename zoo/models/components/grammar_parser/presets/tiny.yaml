# For tests: a few random layers, seconds of training, and no download.
data:
  name: sample
model:
  encoder: random
  encoder_config: {hidden_size: 64, num_hidden_layers: 2, num_attention_heads: 4, intermediate_size: 128}
  type_words: false
  marks: true
trainer:
  gradient_clip_val: 1.0
stages:
  finetune:
    model:
      width: 64
      heads: 4
      relation_layers: 1
      decoder_layers: 1
      pointer_cues: true
      lr: 3.0e-3
      encoder_lr: 1.0e-3
    data: {batch_size: 8}
    trainer: {max_steps: 30}
