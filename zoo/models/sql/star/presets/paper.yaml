# The sizes and schedules of the authors' code, for a GPU. The model's README lists what still differs.
extends: paper # The grammar parser's.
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
    model: {sst_weight: 0.0}
