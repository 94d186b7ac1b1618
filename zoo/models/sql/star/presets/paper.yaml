# The sizes and schedules of the authors' code, for a GPU. The model's README lists what still differs.
data:
  name: sparc
model:
  encoder: google/electra-large-discriminator
stages:
  pretrain:
    module: star-pretraining
    argument: pretrained
    model:
      rtd: true
      generator: google/electra-large-generator
      max_length: 256
      lr: 1.0e-6
      encoder_lr: 1.0e-6
      warmup: 0.25
    data: {batch_size: 16, synthetic: 450}
    trainer: {max_steps: 40000, gradient_clip_val: 1.0}
  finetune:
    model:
      width: 512
      relation_layers: 8
      line_graph: true
      dropout: 0.2
      sst_weight: 0.0
      beam: 5
      lr: 1.0e-4
      encoder_lr: 1.0e-4
      layer_decay: 0.8
      weight_decay: 0.1
    data: {batch_size: 10}
    trainer: {max_steps: 90000, gradient_clip_val: 5.0, val_check_interval: 5000}
