extends: paper # The edit decoder's.
stages:
  train:
    model: {warmup: 0.0103} # 1,000 steps.
    trainer: {gradient_clip_val: 5.0}
cosql:
  stages:
    train:
      model: {warmup: 0.0357}
