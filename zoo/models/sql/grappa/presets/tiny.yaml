# For tests: a few random layers, seconds of training, and no download.
extends: tiny # The grammar parser's.
stages:
  pretrain:
    module: grappa-pretraining
    argument: pretrained
    model: {separators: false, lr: 3.0e-3, encoder_lr: 1.0e-3}
    data: {batch_size: 8, size: 24}
    trainer: {max_steps: 5}
