# For tests: a few random layers, seconds of training, and no download.
extends: tiny # The grammar parser's.
stages:
  pretrain:
    module: star-pretraining
    argument: pretrained
    model: {lr: 3.0e-3, encoder_lr: 1.0e-3}
    data: {batch_size: 4}
    trainer: {max_steps: 10}
  finetune:
    model: {state_noise: 0.1}
