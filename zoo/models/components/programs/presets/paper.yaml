# The paper's design, for a GPU: a BERT-base retriever over rows, and a RoBERTa-large generator for 60 passes.
# The retriever's schedule is not known. This one is 20 passes, at about 16 pairs a batch.
data:
  name: finqa
stages:
  retriever:
    module: mgcc-retriever
    argument: retriever
    model: {encoder: google-bert/bert-base-uncased, lr: 2.0e-5, encoder_lr: 2.0e-5, weight_decay: 0.0, warmup: 0.0}
    data: {batch_size: 3}
    trainer: {max_steps: 41700, val_check_interval: 4170}
  generator:
    model: {encoder: FacebookAI/roberta-large, lr: 2.0e-5, encoder_lr: 2.0e-5, weight_decay: 0.0, warmup: 0.0043}
    data: {batch_size: 16}
    trainer: {max_steps: 23400, val_check_interval: 1170}
