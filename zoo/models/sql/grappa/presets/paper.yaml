# The sizes and schedules of the authors' code, for a GPU. The model's README lists what still differs.
data:
  name: spider
model:
  encoder: FacebookAI/roberta-large
  type_words: false
stages:
  pretrain:
    module: grappa-pretraining
    argument: pretrained
    model: {draws: 59, max_length: 218, lr: 1.0e-5, encoder_lr: 1.0e-5, warmup: 0.0} # 413,000 rows on Spider.
    data: {batch_size: 12}
    trainer: {max_steps: 43000, accumulate_grad_batches: 8} # Ten epochs, with the batch of eight GPUs.
  finetune:
    model: {width: 512, relation_layers: 8, beam: 1, lr: 1.0e-4, encoder_lr: 1.0e-5}
    data: {batch_size: 24}
    trainer: {max_steps: 40000, val_check_interval: 5000}
