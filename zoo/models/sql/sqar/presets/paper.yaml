# The paper's design, for a GPU: headers only, BERT-base, and a drawn positive and five negatives for each question.
# The paper's schedule is not known. This one is 100 passes over 881 examples.
data:
  name: wikisql
model:
  encoder: google-bert/bert-base-uncased
trainer:
  gradient_clip_val: 1.0
stages:
  paraphrase:
    module: sqar-paraphrasing
    argument: pretrained
    skip: true
    own_data: true
    model: {lr: 2.0e-5, encoder_lr: 2.0e-5, weight_decay: 0.0}
    data: {name: quora, batch_size: 12}
    trainer: {max_steps: 12400}
  finetune:
    model: {lr: 1.0e-3, encoder_lr: 2.0e-5, weight_decay: 0.0}
    data: {batch_size: 12}
    trainer: {max_steps: 7400, val_check_interval: 740, limit_val_batches: 2}
wikisql:
  data: {size: 881}
