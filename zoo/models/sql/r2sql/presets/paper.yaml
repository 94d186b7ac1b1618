# The sizes and rates of the authors' released code, for a GPU. The parser has as many steps as EditSQL.
data:
  name: sparc
model:
  encoder: google-bert/bert-base-uncased
stages:
  parser:
    module: r2sql-parser
    argument: pretrained
    model: {lr: 1.0e-3, encoder_lr: 1.0e-5, weight_decay: 0.0, warmup: 0.0}
    data: {batch_size: 1}
    trainer: {max_steps: 96768, gradient_clip_val: 10.0}
  reranker:
    model: {reranker: FacebookAI/roberta-base, beam: 10, lr: 1.0e-3, encoder_lr: 5.0e-6, weight_decay: 0.0, warmup: 0.0}
    data: {batch_size: 32} # Turns, each with a right and a wrong query.
    trainer: {max_steps: 14000} # About 50 passes over SParC's turns.
cosql:
  stages:
    parser:
      trainer: {max_steps: 28041}
