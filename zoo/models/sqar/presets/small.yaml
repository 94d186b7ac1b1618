# MiniLM on two CPU cores in a quarter of an hour. The model's README lists the departures from the paper.
data:
  name: wikisql
model:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  encoder_config: {attention_probs_dropout_prob: 0.0} # Without it, the CPU can use the fused attention kernel.
  elements: false
trainer:
  gradient_clip_val: 1.0
stages:
  paraphrase:
    module: sqar-paraphrasing
    argument: pretrained
    skip: true
    own_data: true
    model: {train_embeddings: false, lr: 1.0e-3, encoder_lr: 5.0e-5}
    data: {name: quora, batch_size: 32}
    trainer: {max_steps: 300}
  finetune:
    model:
      train_embeddings: false
      max_length: 512
      dropout: 0.1
      marks: true
      types: true
      cells: true
      hide_cells: 0.15
      packed_headers: true
      tally: true
      in_batch: true
      values_first: true
      pointer_cues: true
      swaps: 15
      index_size: 5000
      temperature: 0.5
      beam: 3
      lr: 2.0e-3
      encoder_lr: 2.0e-4
      layer_decay: 0.9
    data: {batch_size: 24}
    trainer: {max_steps: 600}
wikisql:
  data: {size: 881}
