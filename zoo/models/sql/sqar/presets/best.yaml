# For your own table: everyday wording and the wide patterns, on two CPU cores.
extends: small
data:
  name: everyday-tables
stages:
  finetune:
    model: {grammar: wide, meanings: true, swap_to: 48000, index_size: null}
    data: {batch_size: 32}
    trainer: {max_steps: 1500, val_check_interval: null}
wikisql:
  data: {size: null}
