# The sizes and schedules of the authors' code, for a GPU. The model's README lists what still differs.
data:
  name: sparc
model:
  encoder: FacebookAI/roberta-large
  type_words: false
stages:
  pretrain:
    module: score-pretraining
    argument: pretrained
    model: {draws: 20, max_length: 248, lr: 1.0e-5, encoder_lr: 1.0e-5, warmup: 0.0}
    data: {batch_size: 12}
    trainer: {max_steps: 300000} # About 15 epochs of that corpus on SParC.
  finetune:
    model: {width: 512, relation_layers: 8, beam: 1, lr: 1.0e-4, encoder_lr: 1.0e-5}
    data: {batch_size: 24}
    trainer: {max_steps: 40000, val_check_interval: 5000}
