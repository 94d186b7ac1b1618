# How SQAR does with fewer and with more examples than 881.
model: sqar
seeds: [0, 1, 2]
scores: [logical_form, execution, pattern]
grid:
  data.size: [881, 110, 220, 440, 2677]
presets:
  small:
    settings: {trainer.val_check_interval: null}
  tiny:
    grid: {data.size: [40, 20]}
