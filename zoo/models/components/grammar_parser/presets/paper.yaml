# The sizes and the schedule with which the authors of STAR train LGESQL, for a GPU.
data:
  name: sparc
model:
  encoder: google/electra-large-discriminator
stages:
  finetune:
    model:
      width: 512
      relation_layers: 8
      line_graph: true
      dropout: 0.2
      beam: 5
      lr: 1.0e-4
      encoder_lr: 1.0e-4
      layer_decay: 0.8
      weight_decay: 0.1
    data: {batch_size: 10}
    trainer: {max_steps: 90000, gradient_clip_val: 5.0, val_check_interval: 5000}
